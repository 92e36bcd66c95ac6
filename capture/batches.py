"""Cuts a campaign into pieces whose randomness depends on their place, never on who asks."""

import numpy as np


def pieces(span: range, size: int) -> list[range]:
    """Cut `span` at the multiples of `size`."""
    firsts = range(span.start - span.start % size, span.stop, size)
    return [range(max(first, span.start), min(first + size, span.stop)) for first in firsts]


def seeded(seed: int, *purpose: int) -> np.random.Generator:
    """A stream of `seed` that is independent of those for any other purpose."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=purpose))
