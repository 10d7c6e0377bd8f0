"""Handlers of the commands that have work to do in the caller."""
