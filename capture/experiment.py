"""A fixed-against-random experiment: which trace is in which class, and with what input."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hushsign.capture.batches import pieces, seeded
from hushsign.capture.config import Config, Entropy, require_config
from hushsign.capture.errors import InputError
from hushsign.capture.limits import MAX_SEED, MAX_TRACES
from hushsign.capture.operations.catalog import WHOLE, find_operation
from hushsign.capture.operations.fields import Bytes, Values
from hushsign.capture.operations.operation import Operation
from hushsign.capture.validation import require_choice, require_integer

Fixed = Literal["zero", "max", "typical", "random"]
FIXED_VALUES: tuple[Fixed, ...] = ("zero", "max", "typical")

# The operations and profiles whose code each of these changes.
_PLANTED_CONTROLS = {
    "share-overwrite": (("sign",), ("hardened", "masked")),
    "early-z": (("sign",), ("hardened", "masked")),
    "variable-time": (("ntt", "sign", "keygen"), ("hardened",)),
}
_LABELS, _TYPICAL, _REFERENCE, _INPUTS = range(4)


@dataclass(frozen=True)
class Experiment:
    """Class 0 has the secrets that `fixed` names, and class 1 fresh ones in every trace.

    "zero" and "max" fill every secret field with its smallest or largest value, and "typical" is
    one ordinary input. "random" makes class 0 random too: a control that must show no leak.
    Everything follows from `seed`.
    """

    name: str
    traces: int
    fixed: Fixed
    config: Config = field(default_factory=Config)
    entropy: Entropy = "registers"
    seed: int = 0

    def __post_init__(self) -> None:
        check_plan(self.traces, self.seed)
        require_choice("fixed value", self.fixed, (*FIXED_VALUES, "random"))
        require_config(self.config)
        if (self.name, self.config.nonce, self.entropy) == ("sign", "direct", "callback"):
            raise InputError("direct nonces come from the RNG's registers, never from a callback")
        self._check_control()

    def _check_control(self) -> None:
        """A control that changes nothing in the operation would pass, and prove nothing."""
        control, profile = self.config.control, self.config.profile
        if control not in _PLANTED_CONTROLS:
            return
        operations, profiles = _PLANTED_CONTROLS[control]
        if self.name not in operations:
            names = ", ".join(f"`{name}`" for name in operations)
            raise InputError(f"the control {control} changes only {names}")
        if profile not in profiles:
            needed = " or ".join(profiles)
            raise InputError(f"the control {control} needs the profile {needed}, not {profile}")

    def __str__(self) -> str:
        path = ", entropy by callback" if self.entropy == "callback" else ""
        return f"{self.name}, {self.fixed} against random; {self.config}{path}"

    @cached_property
    def operation(self) -> Operation:
        return find_operation(self.name, self.config)

    @property
    def block(self) -> int:
        """Inputs are drawn for this many traces at a time, whoever asks for them."""
        return 256 if self.name in WHOLE else 512

    @cached_property
    def labels(self) -> NDArray[np.uint8]:
        return balanced_labels(self.traces, seeded(self.seed, _LABELS))

    @cached_property
    def _fixed_values(self) -> list[Values]:
        if self.fixed in ("zero", "max"):
            return [part.constant(self.fixed == "max") for part in self.operation.inputs]
        return list(self.operation.reference or self.operation.draw(seeded(self.seed, _TYPICAL), 1))

    def reference_input(self) -> Bytes:
        """The one input whose control flow and openings every emulated trace follows."""
        values = self.operation.reference or self._fixed_values
        return self.operation.encode(self.config, values, seeded(self.seed, _REFERENCE))

    def inputs(self, traces: range, *, pinned: bool = True) -> Bytes:
        """The freshly shared inputs of `traces`, which lie within one block."""
        operation, first = self.operation, traces.start - traces.start % self.block
        rng = seeded(self.seed, _INPUTS, first)
        labels = self.labels[first : first + self.block]
        if pinned or not operation.alike:
            values = operation.draw(rng, labels.size, pinned=pinned)
        else:
            values = [operation.alike(rng, labels.size, self._fixed_values[0][0])]
        if self.fixed != "random":
            for rows, fixed in zip(values, self._fixed_values, strict=True):
                rows[labels == 0] = fixed
        return operation.encode(self.config, values, rng)[
            traces.start - first : traces.stop - first
        ]

    def blocks(self) -> list[range]:
        return pieces(range(self.traces), self.block)


def check_plan(traces: int, seed: int) -> None:
    require_integer("the trace count", traces, 1, MAX_TRACES)
    require_integer("the seed", seed, 0, MAX_SEED)


def balanced_labels(traces: int, rng: Generator) -> NDArray[np.uint8]:
    """In random order, with the classes balanced in each half of the campaign."""
    labels, half = np.resize(np.array([0, 1], np.uint8), traces), traces // 4 * 2
    rng.shuffle(labels[:half])
    rng.shuffle(labels[half:])
    return labels
