"""AT-SPI: reading and acting on elements through the accessibility bus."""
