"""Private desktops: a display, buses and a window manager that no person shares."""
