"""A key that is loaded again for each signature brings the same shares of K each time."""

import struct

import numpy as np

from hushsign.capture.config import Config
from hushsign.capture.emulator.board import emulate

K_WORDS, SHARE_BYTES = 8, 480  # K in the state, and an hs_keccak_share
STORED_BYTES = 6912  # of ML-DSA-65 with three shares


def state_at_first_permutation(device, stored):
    machine = device.board.machine
    device.link.command("h", data=bytes(64))
    device.link.send("s", 0)
    machine.run_until("hushsign_sign_mu")
    key = machine.register(1)
    stored = stored or machine.read(key, STORED_BYTES)
    machine.write(key, stored)
    machine.run_until("hs_keccak_pini")
    places = (machine.register(0) + share * SHARE_BYTES for share in range(3))
    words = [struct.unpack(f"<{K_WORDS}I", machine.read(place, 4 * K_WORDS)) for place in places]
    device.link.receive(device.timeout_ms)
    return stored, words


def test_k_is_masked_afresh_before_it_meets_mu():
    with emulate(Config(shares=3, profile="masked"), seed=0) as device:
        device.keygen(bytes(32))
        stored, first = state_at_first_permutation(device, None)
        _, second = state_at_first_permutation(device, stored)
    first, second = np.array(first), np.array(second)
    assert (np.bitwise_xor.reduce(first) == np.bitwise_xor.reduce(second)).all()
    assert (first != second).all()
