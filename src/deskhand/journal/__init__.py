"""The journal: the durable, hash-chained record of each change, from which it is undone."""
