"""Statistics, reports and plots. Works on arrays and metadata, never on a board."""
