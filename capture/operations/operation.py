"""The host's description of a routine that the target runs under the trigger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hushsign.capture.config import Config
from hushsign.capture.operations import fields
from hushsign.capture.operations.fields import Bytes, Field, Values
from hushsign.sites import Site


@dataclass(frozen=True)
class Focus:
    """The samples around the first one whose site `starts` accepts."""

    starts: Callable[[Site], bool]
    before: int
    after: int


@dataclass(frozen=True)
class Operation:
    """Values come as one array for each field, with one row for each trace."""

    name: str
    inputs: Sequence[Field]
    outputs: Sequence[Field]
    oracle: Callable[..., Sequence[Values]]
    """The outputs for one row of inputs, computed without the firmware."""
    runs: str | None = None
    """The target's name for the routine, if that differs."""
    opens: bool = False
    """Whether it makes anything public."""
    reference: Sequence[Values] | None = None
    """The input whose openings every trace is pinned to, if not the fixed class's."""
    alike: Callable[[Generator, int, Values], Values] | None = None
    """Draws inputs that open what the given one does, for hardware, which cannot pin."""
    consistent: Callable[[Generator, int], list[Values]] | None = None
    """Draws inputs for unpinned runs, if independent fields would not make a valid one."""
    focus: Focus | None = None
    """The part of the routine that the operation stands for, if not all of it."""

    @property
    def routine(self) -> str:
        return self.runs or self.name

    def draw(self, rng: Generator, rows: int, *, pinned: bool = True) -> list[Values]:
        if self.consistent and not pinned:
            return self.consistent(rng, rows)
        return [field.draw(rng, rows) for field in self.inputs]

    def encode(self, config: Config, values: Sequence[Values], rng: Generator) -> Bytes:
        """Share and lay out inputs. Under the no-masks control the host's masks are zero too."""
        masks = None if config.control == "no-masks" else rng
        return fields.encode(self.inputs, values, config.shares, masks)

    def random_input(self, config: Config, rng: Generator) -> bytes:
        return self.encode(config, self.draw(rng, 1, pinned=False), rng).tobytes()

    def is_correct(self, config: Config, data: bytes, output: bytes) -> bool:
        """Tell whether `output` is what the oracle gives for the input `data`."""

        def decode(layout: Sequence[Field], raw: bytes) -> list[Values]:
            rows = fields.decode(layout, np.frombuffer(raw, np.uint8)[None], config.shares)
            return [row[0].astype(np.int64) for row in rows]

        expected = self.oracle(*decode(self.inputs, data))
        return all(map(np.array_equal, expected, decode(self.outputs, output)))
