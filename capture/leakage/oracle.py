"""Runs one trace on the Unicorn board, to hold the engine to it."""

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

from hushsign.capture.chips import Region
from hushsign.capture.emulator.image import Image
from hushsign.capture.emulator.machine import FLASH, RAM, Machine
from hushsign.capture.emulator.records import Snapshot


def rng_stream(key: bytes, trace: int, words: int) -> NDArray[np.uint32]:
    """Return the first words that the RNG gives a trace."""
    counter_and_nonce = bytes(8) + trace.to_bytes(8, "little")
    cipher = Cipher(algorithms.ChaCha20(key, counter_and_nonce), None).encryptor()
    return np.frombuffer(cipher.update(bytes(4 * words)), np.uint32)


def generator_states(key: bytes, first_trace: int, traces: int, size: int) -> NDArray[np.uint8]:
    """Return a row for each trace, which depends only on the key and the trace's index."""
    blocks = -(-size // 16)
    counter = (first_trace * blocks).to_bytes(16, "big")
    cipher = Cipher(algorithms.AES(key), modes.CTR(counter)).encryptor()
    rows = np.frombuffer(cipher.update(bytes(16 * blocks * traces)), np.uint8)
    return rows.reshape(traces, 16 * blocks)[:, :size]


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
