"""Running a command, in the caller or in the engine, for any front end."""
