"""Build-time generators. They use the standard library only, and print to standard output."""
