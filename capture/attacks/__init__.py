"""Traces with known public data, of keys that the lab generates, for key-recovery attacks."""
