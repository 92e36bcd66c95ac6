"""Where a signature's cycles go, and what a signature costs on average."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

SAMPLE_Y = "hs_profile_sample_y"
R0_CHECK = "hs_profile_r0_passes"
Z_CHECK = "hs_profile_z_passes"

# No function here calls another, so their cycles add up.
STEPS = {
    "Key preparation": ("hs_profile_begin", "hs_profile_load_key"),
    "ExpandA": ("hs_expand_a_row",),
    "H(K, rnd, mu)": ("hs_profile_derive_nonce_seed",),
    "ExpandMask": (SAMPLE_Y,),
    "Ay": ("hs_profile_multiply_row",),
    "Decompose": ("hs_profile_decompose",),
    "z, r0, norm checks": ("hs_profile_set_challenge", R0_CHECK, Z_CHECK),
    "Unmask z, r0": ("hs_profile_open_z", "hs_profile_open_r0"),
}
OTHER = "Other"
WATCHED = tuple(function for functions in STEPS.values() for function in functions)


class Call(Protocol):
    """One call of a function, from one cycle to another."""

    @property
    def function(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Parameters(Protocol):
    """The FIPS 204 parameters that decide how often an attempt fails."""

    @property
    def rows(self) -> int: ...
    @property
    def columns(self) -> int: ...
    @property
    def gamma1(self) -> int: ...
    @property
    def gamma2(self) -> int: ...
    @property
    def beta(self) -> int: ...


class Work(NamedTuple):
    """The part of a signature that varies: its attempts, and the polynomials they check."""

    attempts: float
    r0_checks: float
    z_checks: float

    @classmethod
    def counted(cls, parameters: Parameters, calls: Sequence[Call]) -> Self:
        """The work of one real signature."""
        counts = Counter(call.function for call in calls)
        attempts = counts[SAMPLE_Y] / parameters.columns
        return cls(attempts, counts[R0_CHECK], counts[Z_CHECK])

    @classmethod
    def expected(cls, parameters: Parameters) -> Self:
        """The mean, when r0 is checked first and an attempt stops at the first failure.

        Like FIPS 204's expected repetitions, it leaves out the rare failures of the hint.
        """
        rows, columns, beta = parameters.rows, parameters.columns, parameters.beta
        r0_passes, z_passes = (
            ((2 * (gamma - beta) - 1) / (2 * gamma)) ** 256
            for gamma in (parameters.gamma2, parameters.gamma1)
        )
        attempts = 1 / (r0_passes**rows * z_passes**columns)
        return cls(
            attempts,
            attempts * sum(r0_passes**row for row in range(rows)),
            attempts * r0_passes**rows * sum(z_passes**column for column in range(columns)),
        )


@dataclass(frozen=True)
class CostModel:
    """Cycles of a signature as a function of its work."""

    once: float
    commitment: float
    r0_check: float
    z_check: float

    @classmethod
    def fit(cls, total: int, calls: Sequence[Call]) -> Self:
        """Read the costs off a signature of `total` cycles whose first attempt was accepted."""
        first_sample = next(call for call in calls if call.function == SAMPLE_Y)
        r0 = [call for call in calls if call.function == R0_CHECK]
        z = [call for call in calls if call.function == Z_CHECK]
        return cls(
            once=total - (z[-1].end - first_sample.start),
            commitment=r0[0].start - first_sample.start,
            r0_check=(r0[-1].end - r0[0].start) / len(r0),
            z_check=(z[-1].end - r0[-1].end) / len(z),
        )

    def cycles(self, work: Work) -> int:
        return round(
            self.once
            + work.attempts * self.commitment
            + work.r0_checks * self.r0_check
            + work.z_checks * self.z_check
        )


def breakdown(total: int, calls: Sequence[Call]) -> dict[str, int]:
    """Split `total` cycles into STEPS and OTHER: the challenge, hints, packing and wiping."""
    steps = {
        step: sum(call.end - call.start for call in calls if call.function in functions)
        for step, functions in STEPS.items()
    }
    return steps | {OTHER: total - sum(steps.values())}
