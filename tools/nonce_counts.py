"""Counts the operations of nonce recycling in real signatures, beside the thesis's tables."""

import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from hushsign.analysis.cycles.tables import text_table
from hushsign.capture.parameters import PARAMETERS, packed_bytes
from hushsign.capture.sources import SOURCE_ROOT
from hushsign.capture.toolchain import run_make

SIGNATURES = 20_000
MODES = ("fips", "alt-z", "alt-r0", "alt")
OPERATIONS = ("y elements", "Keccak-f", "NTT", "inverse NTT")
# Sprenkels's thesis, Table 8.3, of which Table 8.1 is a part: OPERATIONS by MODES.
THESIS = {
    44: (
        (17.30, 13.93, 9.87, 8.42),
        (95.16, 81.65, 65.33, 59.47),
        (21.63, 18.25, 14.18, 12.72),
        (51.90, 51.90, 51.67, 51.61),
    ),
    65: (
        (25.49, 21.38, 11.59, 10.24),
        (158.05, 137.73, 88.72, 81.91),
        (30.59, 26.52, 16.72, 15.36),
        (86.67, 87.33, 87.13, 87.06),
    ),
    87: (
        (27.18, 22.99, 12.95, 11.32),
        (182.47, 161.71, 111.37, 103.37),
        (31.06, 26.89, 16.84, 15.22),
        (89.29, 89.60, 89.32, 89.68),
    ),
}
# Permutations for a column of y and for a challenge, as that table's first two columns imply.
_THESIS_KECCAK = {44: (4, 6), 65: (5, 6), 87: (5, 12)}


class Trials(NamedTuple):
    """Means over the signatures, and a row of packed z for each."""

    attempts: float
    columns: float
    permutations: float
    z: NDArray[np.uint8]


def run_trials(parameter_set: int, nonce: str, signatures: int, *control: str) -> Trials:
    """Sign with the plain library on the host. The result is the same every time."""
    out, p = Path("build", "nonces", f"{parameter_set}-{nonce}"), PARAMETERS[parameter_set]
    (SOURCE_ROOT / out).mkdir(parents=True, exist_ok=True)
    settings = {"CPU": "host", "PROFILE": "plain", "MEMORY": "fast", "OUT": out}
    settings |= {"SET": parameter_set, "NONCE": nonce}
    with FileLock(SOURCE_ROOT / out / "lock"):
        run_make("tools/nonce_trials.mk", "trials", settings, SOURCE_ROOT, "the trials")
        output = subprocess.check_output([SOURCE_ROOT / out / "trials", str(signatures), *control])
    layout = np.dtype(
        [("counts", np.uint32, 3), ("z", np.uint8, p.columns * packed_bytes(p.z_bits))]
    )
    records: NDArray[Any] = np.frombuffer(output, layout)
    attempts, columns, permutations = records["counts"].mean(axis=0).tolist()
    return Trials(attempts, columns, permutations, records["z"])


def as_in_thesis(parameter_set: int, attempts: float, columns: float) -> tuple[float, ...]:
    """OPERATIONS of a signer that, like the thesis's, computes w, c s1 and c s2 in full."""
    p, (per_column, per_attempt) = PARAMETERS[parameter_set], _THESIS_KECCAK[parameter_set]
    keccak = per_column * columns + per_attempt * attempts
    return columns, keccak, columns + attempts, attempts * (2 * p.rows + p.columns)


def published(parameter_set: int, nonce: str) -> list[float]:
    return [row[MODES.index(nonce)] for row in THESIS[parameter_set]]


def table(style: str = "pipe") -> str:
    with ThreadPoolExecutor() as pool:
        rows = pool.map(lambda case: list(_row(*case)), product(THESIS, MODES))
        headings = ["Mean a signature (thesis)", *OPERATIONS, "largest gap", "Keccak-f, real"]
        return text_table(headings, rows, style)


def _row(parameter_set: int, nonce: str) -> Iterator[str]:
    trials = run_trials(parameter_set, nonce, SIGNATURES)
    ours = as_in_thesis(parameter_set, trials.attempts, trials.columns)
    pairs = list(zip(ours, published(parameter_set, nonce), strict=True))
    yield f"ML-DSA-{parameter_set}, {nonce}"
    yield from (f"{count:.2f} ({theirs:.2f})" for count, theirs in pairs)
    yield f"{max(abs(count / theirs - 1) for count, theirs in pairs):.1%}"
    yield f"{trials.permutations:.1f}"


if __name__ == "__main__":
    print(table("simple"))
