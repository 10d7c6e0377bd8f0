"""Linux: AT-SPI for elements, X11 for windows, pictures and real input."""
