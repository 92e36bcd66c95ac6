"""Which faults a campaign injects."""

import re

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.faults.injector import REGISTER_NAMES, WORD, Fault, Recording

# The control logic and the checks: all of the signer, and what decides, compares, counts or
# absorbs for it. A function counts with everything that was inlined into it.
_CONTROL_FILES = re.compile(
    r"firmware/signer/|firmware/core/(entropy|hint|shake)\.c"
    r"|gadgets/(compare|open|unmask)\.c|masking/(plane|shake)\.c"
)
_CONTROL_FUNCTIONS = ("memcmp", "hs_wipe", "hs_wipe_stack", "hs_wipe_stack_to")


def control_logic(recording: Recording) -> NDArray[np.intp]:
    """Return the positions in the trace that belong to the control logic and the checks."""
    image = recording.program.image
    chosen = {
        image.function_index(each.address)
        for each in image.instructions
        if _CONTROL_FILES.match((image.source_line(each.address) or [""])[0])
    }
    chosen |= {
        index for index, each in enumerate(image.functions) if each.name in _CONTROL_FUNCTIONS
    }
    addresses = [e.address for e in image.instructions if image.function_index(e.address) in chosen]
    return np.flatnonzero(np.isin(recording.trace, addresses, kind="table"))


def skips(recording: Recording, positions: NDArray[np.intp]) -> list[Fault]:
    """Skip each distinct instruction at the first and at the last of these positions."""
    addresses = recording.trace[positions]
    first = positions[np.unique(addresses, return_index=True)[1]]
    last = positions[::-1][np.unique(addresses[::-1], return_index=True)[1]]
    return [Fault(position) for position in np.union1d(first, last).tolist()]


def rejection(recording: Recording) -> range:
    """Return the positions from the first challenge up to the start of the second attempt."""
    challenge = int(recording.calls("hs_profile_set_challenge")[0])
    samples = recording.calls("hs_profile_sample_y")
    return range(challenge, int(samples[samples > challenge][0]))


def sample(recording: Recording, count: int, random: np.random.Generator) -> list[Fault]:
    """Draw faults from the whole call: as many skips as corruptions.

    Half strike at a uniform time. Since most of the time goes to a few loops, the others strike a
    uniform one of the distinct instructions, at any of its executions.
    """
    by_address = np.argsort(recording.trace, kind="stable")
    edges = np.flatnonzero(np.diff(recording.trace[by_address], prepend=0, append=0))
    faults = []
    for _ in range(count):
        group = random.integers(len(edges) - 1)
        span = (0, len(by_address)) if random.integers(2) else edges[group : group + 2]
        position = int(by_address[random.integers(*span)])
        register = int(random.integers(len(REGISTER_NAMES)))
        corruptions = (
            Fault(position, register, WORD, 1 << int(random.integers(32))),
            Fault(position, register, 0, 0),
            Fault(position, register, 0, int(random.integers(WORD + 1))),
        )
        faults.append(corruptions[random.integers(3)] if random.integers(2) else Fault(position))
    return faults
