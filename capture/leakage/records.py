"""What a replay takes, returns and raises."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.leakage.samples import SampleMap
from hushsign.errors import HushsignError
from hushsign.sites import Site

Place = str | int
"""A symbol, an address, or a register such as "r0" or "s3"."""

RNG = "(rng)"
"""As the place of an input: the first words that the RNG gives each trace."""

Extent = tuple[Place, int, int]
"""A place, an offset and a length in bytes."""

Inputs = Mapping[str, NDArray[np.uint8]] | Mapping[Place, NDArray[np.uint8]]
"""For each place, a row of bytes per trace, written over the snapshot."""

Outputs = Mapping[str, int] | Mapping[int, int] | Mapping[Place, int]
"""For each place, how many bytes to read once the function has returned."""


class ReplayError(HushsignError):
    """The code did something that the engine cannot replay."""


class DivergenceError(ReplayError):
    """Two traces did not execute the same instruction sequence."""


class Opening(NamedTuple):
    """One call of hs_open_shares: its hs_reason and the words it made public."""

    reason: int
    words: NDArray[np.uint32]


@dataclass(frozen=True)
class Reference:
    """One recorded trace: the instruction sequence that all others must follow."""

    samples: SampleMap
    transcript: tuple[Opening, ...]
    outputs: dict[Place, bytes]

    @property
    def instructions(self) -> int:
        """How many instructions ran, those outside the trigger included."""
        return len(self.samples.steps)

    @cached_property
    def pins(self) -> NDArray[np.uint32]:
        """The transcript as one array: the reason, length and words of each opening."""
        parts = [np.append([reason, len(words)], words) for reason, words in self.transcript]
        return np.concatenate([[], *parts]).astype(np.uint32)


class Results(NamedTuple):
    """For each output a row per trace, and each trace's openings."""

    outputs: dict[Place, NDArray[np.uint8]]
    transcripts: list[tuple[Opening, ...]]


class Violation(NamedTuple):
    """A "branch", "condition", "address", "divide" or "long multiply" that a secret steered."""

    kind: str
    site: Site
    count: int  # type: ignore[assignment]

    def __str__(self) -> str:
        return f"secret {self.kind} at {self.site}, {self.count:,} times"
