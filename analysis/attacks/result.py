"""What an attack achieved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from hushsign.analysis.attacks.data import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Point(NamedTuple):
    """How many coefficients were right after so many traces, or are forecast to be."""

    traces: int
    right: int


def needed(points: Sequence[Point], coefficients: int) -> int | None:
    """The trace count from which on every point has all coefficients right."""
    count = None
    for point in reversed(points):
        if point.right < coefficients:
            break
        count = point.traces
    return count


@dataclass(frozen=True)
class AttackResult:
    """`s1` is the final guess for the attacked polynomials.

    `forgery` is a signature of `message` under `public_key`, made from that guess, that
    `cryptography` has accepted. `chance` is the share of coefficients that guessing gets right.
    """

    title: str
    measured: Sequence[Point]
    extrapolated: Sequence[Point]
    chance: float
    s1: Array = field(repr=False)
    public_key: bytes = field(repr=False)
    message: bytes
    forgery: bytes | None = field(repr=False)

    @property
    def success_rate(self) -> float:
        """The share of the attacked coefficients that the final guess has right."""
        return self.measured[-1].right / self.s1.size

    @property
    def traces_needed(self) -> int | None:
        return needed(self.measured, self.s1.size)

    @property
    def recovered(self) -> bool:
        return self.traces_needed is not None

    def __str__(self) -> str:
        last, total = self.measured[-1], self.s1.size
        lines = [
            self.title,
            f"{last.right:,} of {total:,} coefficients of s1 right after {last.traces:,} traces "
            f"({self.success_rate:.1%}; guessing gives {self.chance:.1%})",
        ]
        if self.recovered:
            lines.append(f"All were right from {self.traces_needed:,} traces on.")
        else:
            lines.append("The attack failed. That does not show that the firmware is secure.")
            if forecast := needed(self.extrapolated, total):
                lines.append(f"Extrapolated, not measured: all right from {forecast:,} traces on.")
        if self.forgery:
            lines.append(f"Forged a signature of {self.message!r}, which cryptography accepts.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "coefficients": self.s1.size,
            "success_rate": self.success_rate,
            "traces_needed": self.traces_needed,
            "measured": [point._asdict() for point in self.measured],
            "extrapolated": [point._asdict() for point in self.extrapolated],
            "public_key": self.public_key.hex(),
            "message": self.message.hex(),
            "forgery": self.forgery.hex() if self.forgery else None,
        }

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """The success rate against traces; written to `path` if one is given."""
        from hushsign.analysis.attacks.plot import plot_attacks

        return plot_attacks({self.title: self}, path=path)
