"""Sending an action by the right route, once, and reading it back. `course` has the order."""
