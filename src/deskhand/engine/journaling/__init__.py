"""What the engine writes down about a command, so that it can be audited and undone."""
