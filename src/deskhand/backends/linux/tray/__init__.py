"""The tray, as StatusNotifierItem and dbusmenu define it."""
