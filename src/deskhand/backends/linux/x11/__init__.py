"""Windows, pictures and real input, through the X server."""
