"""Plans: previewed, asserted, rolled back on failure, and undone on request."""
