"""Masked ML-DSA for the Cortex-M4, with a lab that tests it for leakage."""
