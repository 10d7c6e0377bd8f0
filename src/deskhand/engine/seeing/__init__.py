"""Finding what a command names, reading it, and showing it with refs."""
