"""What this machine offers to every layer: processes, private folders, locks and local links."""
