"""Runs one trace on the Unicorn board, to hold the engine to it."""

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.chips import Region
from hushsign.capture.emulator.image import Image
from hushsign.capture.emulator.machine import FLASH, RAM, Machine
from hushsign.capture.emulator.records import Snapshot


def finish_on_board(image: Image, snapshot: Snapshot, rng_words: NDArray[np.uint32]) -> Snapshot:
    """Return the state once the function at which `snapshot` stands has returned."""
    machine = Machine(image, snapshot.chip, rng_cycles=0, cpu=snapshot.cpu)
    for start, data, writable in snapshot.memory:
        has_code = any(start <= code < start + len(data) for code, _ in image.code_ranges)
        permissions = (RAM | FLASH if has_code else RAM) if writable else FLASH
        machine.map(Region(start, len(data)), permissions)
        machine.write(start, data)
    machine.reset_peripherals(running=True)
    machine.restore(snapshot)
    machine.rng.script(rng_words)
    machine.finish_call()
    return machine.snapshot()
