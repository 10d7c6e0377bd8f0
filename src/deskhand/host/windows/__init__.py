"""The Windows side of `host`. It has run under Wine, and never on Windows itself."""
