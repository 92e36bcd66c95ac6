"""What the RNG, or the generator that stands in for it, gives each trace of a replay."""

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray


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
