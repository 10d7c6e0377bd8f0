"""Elements, through the accessibility bus."""
