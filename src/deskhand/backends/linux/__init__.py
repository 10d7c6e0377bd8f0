"""The Linux back end: AT-SPI for elements, X11 or Wayland for windows and real input."""
