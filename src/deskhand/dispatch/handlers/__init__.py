"""The commands that have work to do in the caller. `running.LOCAL` says which is where."""
