"""Eight clients at once, while apps, the engine and the accessibility bus are knocked over."""
