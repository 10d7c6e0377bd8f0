"""Tasks: plans that are previewed, applied as one transaction, rolled back and undone."""
