"""What this machine offers to every layer: processes, private folders and file locks."""
