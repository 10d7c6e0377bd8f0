"""Wayland: wlroots' protocols and sway's IPC where they are offered, else the portals."""
