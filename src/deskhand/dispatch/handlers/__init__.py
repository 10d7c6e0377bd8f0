"""The commands that have work to do in the caller."""
