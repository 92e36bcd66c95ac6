"""Where the samples of an emulated trace come from. `capture` says, and `analysis` reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Site:
    """An instruction and its source. Without debug information, `file` is "?" and `line` 0."""

    address: int
    instruction: str
    function: str
    file: str
    line: int
    component: str = ""
    """For a sample, the part of the leakage model that it measures."""

    def __str__(self) -> str:
        place = f"`{self.instruction}` in {self.function} ({self.file}:{self.line})"
        return f"{self.component} of {place}" if self.component else place


@dataclass(frozen=True)
class SiteTable:
    """A site's number is address * len(components) + component, so a loop's turns share one."""

    components: Sequence[str]
    numbers: Callable[[Numbers], Numbers]
    """The site number of each of the given samples."""
    instruction: Callable[[int], tuple[str, str, str, int]]
    """The text, function, file and line at an address."""

    def site(self, number: int) -> Site:
        address, component = divmod(number, len(self.components))
        return Site(address, *self.instruction(address), self.components[component])

    def starting_at(self, first: int) -> Self:
        """The table for traces whose sample 0 is this table's sample `first`."""
        return replace(self, numbers=lambda samples: self.numbers(samples + first))
