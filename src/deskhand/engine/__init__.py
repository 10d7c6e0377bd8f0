"""The resident process that reads, waits and acts on one desktop."""
