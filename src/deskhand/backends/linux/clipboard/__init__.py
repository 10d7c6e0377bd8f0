"""The X11 clipboard, whose content lives in whichever program owns the selection."""
