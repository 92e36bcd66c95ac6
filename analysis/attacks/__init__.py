"""Attacks that recover s1 from traces and public data, after profiling on another key."""
