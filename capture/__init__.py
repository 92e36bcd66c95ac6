"""Build firmware, drive a real or emulated board, and record traces."""
