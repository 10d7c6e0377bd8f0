"""X11: windows, screenshots and real input."""
