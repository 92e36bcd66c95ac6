"""Feeds the emulated chip's random number generator."""

import os
from collections.abc import Callable
from numbers import Integral
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hushsign.capture.emulator.native import Shared
from hushsign.capture.errors import InputError
from hushsign.capture.validation import require_choice, require_integer

DEFAULT_RNG_CYCLES = 53
MAX_RNG_CYCLES = 1000

Failure = Literal["stalled", "seed-error", "clock-error"]
_FAILURES = (None, "stalled", "seed-error", "clock-error")
_BATCH_WORDS = 1 << 15
# The machine can stop for more only at a jump; no run of code without one reads this many.
_RESERVE_WORDS = 1 << 13


class Rng:
    """The source of the RNG's words: the operating system's entropy, unless told otherwise."""

    def __init__(self, shared: Shared, cycles_per_word: int) -> None:
        require_integer("the RNG's cycles a word", cycles_per_word, 0, MAX_RNG_CYCLES)
        self._shared = shared
        shared.rng_cycles = cycles_per_word
        self._source: Callable[[int], bytes] | None = None
        self.seed(None)

    @property
    def words_read(self) -> int:
        """How many words the firmware has read so far."""
        return int(self._shared.random_read)

    def seed(self, seed: int | None) -> None:
        """Make the words reproducible, and so unfit for real keys; None undoes that."""
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"a seed must be an integer of at least 0, not {seed!r}")
        self._source = os.urandom if seed is None else np.random.default_rng(seed).bytes
        self._supply(np.empty(0, np.uint32), _RESERVE_WORDS)

    def script(self, words: ArrayLike) -> None:
        """Deliver exactly these words; a read beyond them is a fault."""
        self._source = None
        self._supply(np.array(words, np.uint32).ravel(), 0)

    def fail(self, failure: Failure | None) -> None:
        """Break the generator until this is called with None."""
        self._shared.rng_failure = _FAILURES.index(require_choice("failure", failure, _FAILURES))

    def top_up(self) -> None:
        """Fetch more words if few are left."""
        left = self._shared.random_left
        if self._source is not None and left < _RESERVE_WORDS:
            fresh = np.frombuffer(self._source(4 * _BATCH_WORDS), np.uint32)
            unread = self._words[len(self._words) - left :]
            self._supply(np.concatenate([unread, fresh]), _RESERVE_WORDS)

    def _supply(self, words: NDArray[np.uint32], reserve: int) -> None:
        self._words = words
        self._shared.random = words.ctypes.data
        self._shared.random_left = len(words)
        self._shared.random_reserve = reserve
