"""Desktop notifications: our own server, and a monitor of any other."""
