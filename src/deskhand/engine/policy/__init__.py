"""Policy: which apps a request may use, and whether it may use real input."""
