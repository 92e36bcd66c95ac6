"""Generators of the Cortex-M kernels that mix shares. They need only the standard library."""
