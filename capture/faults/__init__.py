"""Injects single faults into the library's calls on an emulated core, and judges the results."""
