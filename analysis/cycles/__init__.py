"""Cycle counts: their split into steps, the latency model, published figures and reports."""
