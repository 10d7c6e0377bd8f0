"""Dispatch: runs a command in the caller's process, or sends it to the engine."""
