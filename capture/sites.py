"""Where the samples of an emulated trace come from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


class Site(NamedTuple):
    """One component of the leakage model at one instruction."""

    component: str
    address: int
    instruction: str
    function: str
    file: str
    line: int


@dataclass(frozen=True)
class SiteTable:
    """A site's number is address * len(components) + component."""

    components: Sequence[str]
    numbers: Callable[[Numbers], Numbers]
    """The site number of each of the given samples."""
    instruction: Callable[[int], tuple[str, str, str, int]]
    """The text, function, file and line at an address."""

    def site(self, number: int) -> Site:
        address, component = divmod(number, len(self.components))
        return Site(self.components[component], address, *self.instruction(address))

    def starting_at(self, first: int) -> Self:
        """The table for traces whose sample 0 is this table's sample `first`."""
        return replace(self, numbers=lambda samples: self.numbers(samples + first))
