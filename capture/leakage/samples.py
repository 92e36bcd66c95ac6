"""Where each sample of a trace comes from."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hushsign.capture.errors import InputError
from hushsign.capture.leakage.native import constants
from hushsign.sites import Site


class Component(IntEnum):
    """A part of the leakage model."""

    REGISTER = constants.COMPONENT_REGISTER
    OVERWRITE = constants.COMPONENT_OVERWRITE
    OPERAND_A = constants.COMPONENT_OPERAND_A
    OPERAND_B = constants.COMPONENT_OPERAND_B
    RESULT = constants.COMPONENT_RESULT
    READ_BUS = constants.COMPONENT_READ_BUS
    WRITE_BUS = constants.COMPONENT_WRITE_BUS
    MEMORY = constants.COMPONENT_MEMORY

    @property
    def label(self) -> str:
        """The name used in reports."""
        return self.name.lower()


class SampleMap:
    """Takes one byte per sample and eight per executed instruction.

    A row of `steps` holds an instruction's address, plus 1 if its condition failed, and the
    number of samples before it.
    """

    def __init__(
        self,
        components: NDArray[np.uint8],
        steps: NDArray[np.uint32],
        site: Callable[[int], Site],
    ) -> None:
        self.components = components
        self.steps = steps
        self._site = site

    def __len__(self) -> int:
        return len(self.components)

    def addresses(self, samples: ArrayLike) -> NDArray[np.uint32]:
        """Return the address of the instruction behind each of these samples."""
        indices = np.asarray(samples, np.int64)
        if indices.size and not 0 <= indices.min() <= indices.max() < len(self):
            raise InputError(f"a trace has only samples 0 to {len(self) - 1}")
        steps = np.searchsorted(self._first_samples, indices.astype(np.uint32), "right") - 1
        return np.asarray(self.steps[steps, 0])

    def describe(self, sample: int) -> Site:
        """Return the component, instruction, function and source line of a sample."""
        site = self._site(int(self.addresses(sample)))
        return replace(site, component=Component(self.components[sample]).label)

    @cached_property
    def _first_samples(self) -> NDArray[np.uint32]:
        return np.ascontiguousarray(self.steps[:, 1])
