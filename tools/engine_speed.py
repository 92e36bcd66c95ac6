"""Prints the leakage engine's speed on one core, over masked key generation."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from hushsign.capture.campaign import INPUT
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import emulate, snapshot_operation
from hushsign.capture.leakage import LANES, PowerSums, Replay

SEED_BYTES = 64


def main() -> None:
    with emulate(Config(profile="masked"), seed=0) as device:
        replay = Replay(snapshot_operation(device, "keygen", bytes(SEED_BYTES)))
    seeds = np.random.default_rng(0).integers(0, 256, (LANES, SEED_BYTES), np.uint8)
    one, batch, labels = {INPUT: seeds[:1]}, {INPUT: seeds}, np.arange(LANES) % 2
    reference = replay.record(one)
    samples = len(reference.samples)
    print(f"{reference.instructions:,} instructions and {samples:,} samples per trace")

    def report(name: str, traces: int, work: Callable[[], object]) -> None:
        seconds = []
        for _ in range(3):
            start = time.thread_time()
            work()
            seconds.append(time.thread_time() - start)
        rate = traces * reference.instructions / min(seconds)
        print(f"{name:24}{rate / 1e6:8,.0f}M instructions/s")

    for order in (1, 2, 3):
        sums = PowerSums.zeros(range(samples), order, 3 * LANES)
        work = partial(replay.accumulate, sums, reference, batch, labels, pinned=True)
        report(f"sums of order {order}", LANES, work)
        del sums, work
    report("outputs only", LANES, partial(replay.run, batch, pinned_to=reference))
    report("recording", 1, partial(replay.record, one))
    secrets = [(INPUT, 0, SEED_BYTES)]
    report("constant-time check", 1, partial(replay.check_constant_time, one, secrets))


if __name__ == "__main__":
    main()
