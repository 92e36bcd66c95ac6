"""The board that counts no cycles, on which single keys and signatures are made."""

import pytest
from dilithium_py.ml_dsa import ML_DSA_65

from hushsign.capture.chips import REAL_BOARDS
from hushsign.capture.config import Config
from hushsign.capture.emulator import machine
from hushsign.capture.emulator.board import emulate
from hushsign.capture.errors import LinkError

PUBLIC_KEY, PRIVATE_KEY = ML_DSA_65.key_derive(bytes(32))
SIGNATURE = ML_DSA_65.sign(PRIVATE_KEY, b"2", deterministic=True)


@pytest.mark.parametrize("board", REAL_BOARDS)
def test_it_signs_as_the_oracle_does_however_often_it_pauses(board, monkeypatch):
    monkeypatch.setattr(machine, "_SLICE_CYCLES", 997)
    with emulate(Config(board=board), counted=False) as device:
        assert device.keygen(bytes(32)).public_key == PUBLIC_KEY
        assert device.sign(b"2", deterministic=True) == SIGNATURE
        assert device.cycles() == 0


def test_it_still_times_out():
    with emulate(Config(), counted=False) as device:
        device.timeout_ms = 1
        with pytest.raises(LinkError):
            device.keygen(bytes(32))
