"""For whoever has a board: `HUSHSIGN_BOARD=stm32f3 pytest -m hardware`. It erases the chip."""

import os

import pytest

import hushsign
from hushsign.capture.config import Config
from hushsign.capture.hardware import flash

pytestmark = pytest.mark.hardware


@pytest.fixture(scope="module")
def board():
    board = os.environ.get("HUSHSIGN_BOARD")
    if not board:
        pytest.fail("set HUSHSIGN_BOARD to the attached target, which these tests will erase")
    flash(Config(board=board))
    return board


def test_the_doctor_finds_nothing(board):
    assert [found for found in hushsign.doctor(Config(board=board)) if found.status != "ok"] == []


def test_keys_and_signatures_are_those_of_the_emulator(board):
    key = hushsign.keygen(board=board, hardware=True)
    assert key.expanded == hushsign.keygen(seed=key.seed, profile="plain").expanded
    signature = hushsign.sign(key, b"text", deterministic=True, board=board, hardware=True)
    assert signature == hushsign.sign(key, b"text", deterministic=True, profile="plain")
    assert hushsign.verify(key.public_key, b"text", signature, board=board, hardware=True)
    assert not hushsign.verify(key.public_key, b"next", signature, board=board, hardware=True)


def test_a_routine_of_a_signature_is_captured(board, tmp_path):
    options = {"traces": 4, "trigger": "sample-y", "hardware": True}
    stored = hushsign.capture_traces("sign", tmp_path / "s", Config(board=board), **options)
    assert stored["captured"] == 4


def test_the_set_up_sees_an_unmasked_secret(board):
    config = Config(board=board, control="no-masks")
    assert hushsign.tvla("sec-and", config, traces=2000, hardware=True).leak_found
