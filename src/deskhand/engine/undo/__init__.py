"""Undo and audit in the engine: what it captures and journals about a command."""
