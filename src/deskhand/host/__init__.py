"""Operating system services for every layer: processes, private folders, locks and sockets."""
