"""The other end of `link.py`: the only code that calls xa11y."""
