"""See and operate desktop apps through the accessibility tree."""

__version__ = "0.1.0"
