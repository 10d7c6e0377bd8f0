"""The durable record of each change, the effects on files, and their inverses."""
