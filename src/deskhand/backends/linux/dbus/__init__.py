"""D-Bus: the connection, the session bus, and both ends of a service on it."""
