"""Pure functions on plain data. Nothing here talks to a desktop or touches a file."""
