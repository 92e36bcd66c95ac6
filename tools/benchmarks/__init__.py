"""`make bench`: measures every build, and writes docs/benchmarks.md and its record."""
