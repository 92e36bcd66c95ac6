"""The configurations on the benchmark page."""

from collections.abc import Iterable
from typing import NamedTuple

from hushsign.analysis.cycles.measurement import Measurement


class Run(NamedTuple):
    profile: str
    shares: int = 2
    set: int = 65
    board: str = "stm32f4"
    memory: str = "fast"
    control: str | None = None
    expanded_key: bool = False
    nonce: str = "fips"


Results = dict[Run, Measurement]

SIGNATURES = 200
SAMPLED = (Run("hardened"), Run("masked"), Run("plain"))
M3 = "stm32f2"
_PROFILES = ("plain", "masked", "hardened")


def _by_shares(run: Run, counts: Iterable[int]) -> dict[str, Run]:
    return {f"d={count}": run._replace(shares=count) for count in counts}


def _other_set(number: int) -> dict[str, Run]:
    runs = {profile: Run(profile, set=number) for profile in _PROFILES}
    return runs | {"masked, d=4": Run("masked", 4, number)}


_BASELINE = {"plain": Run("plain")}
# Each group is one section of the page; its keys head the columns.
GROUPS = {
    "hardened": _BASELINE | _by_shares(Run("hardened"), (2, 3, 4, 8)),
    "masked": _BASELINE | _by_shares(Run("masked"), (2, 3, 4, 6, 8)),
    "leveled": _BASELINE | _by_shares(Run("leveled"), (2, 4, 8)),
    "44": _other_set(44),
    "87": _other_set(87),
    "m3": {profile: Run(profile, board=M3) for profile in _PROFILES},
    "small": {profile: Run(profile, memory="small") for profile in _PROFILES},
    "tiny": {f"ML-DSA-{n}": Run("plain", set=n, memory="small") for n in (44, 65, 87)},
    "boards": {
        board: Run("hardened", board=board, memory="auto")
        for board in ("stm32f3", "stm32l4", "sam4s")
    },
    "expanded": {profile: Run(profile, expanded_key=True) for profile in _PROFILES}
    | {"hardened, small": Run("hardened", memory="small", expanded_key=True)},
    "direct": _by_shares(Run("masked", nonce="direct"), (2, 4, 8))
    | {"leveled": Run("leveled", nonce="direct")},
    "recycling": {
        f"{profile}, {nonce}": Run(profile, nonce=nonce)
        for profile in ("plain", "masked")
        for nonce in ("fips", "alt-z", "alt-r0", "alt")
    },
    "rng-only": _by_shares(Run("masked", control="rng-only"), (2, 4, 8)),
}
