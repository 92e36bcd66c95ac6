"""Failures that people have reported with post-quantum firmware on these boards.

Those of memory size, seeding and unmapped addresses are in test_boards.py, and those of the RNG's
clock and the SAM4S's loop optimiser in test_drivers.py.
"""

import pytest
from dilithium_py.ml_dsa import ML_DSA_65

from hushsign.capture.chips import REAL_BOARDS
from hushsign.capture.config import CLOCK_HZ, Config
from hushsign.capture.emulator.board import emulate
from hushsign.capture.errors import LinkError, TargetError
from hushsign.capture.shares import split, split_key

PUBLIC_KEY, PRIVATE_KEY = ML_DSA_65.key_derive(bytes(32))
LIBRARY_TIMEOUT_SECONDS = 0.25


@pytest.fixture
def lite():
    """The ChipWhisperer Lite's own target."""
    return emulate(Config(board="stm32f3"), seed=1)


@pytest.mark.parametrize("board", ["stm32f2", "stm32l4"])
def test_a_silent_rng_is_reported_and_hangs_nothing(board):
    device = emulate(Config(board=board))
    device.board.machine.rng.fail("stalled")
    with pytest.raises(TargetError, match="RNG_FAILED"):
        device.keygen()
    device.board.machine.rng.fail(None)
    assert device.keygen(bytes(32)).public_key == PUBLIC_KEY


def test_the_f3_turns_its_fpu_on_by_itself(lite):
    assert any(each.mnemonic == "vmov" for each in lite.board.machine.image.instructions)
    assert lite.keygen(bytes(32)).public_key == PUBLIC_KEY


def test_a_long_key_crosses_in_pieces_that_the_scope_can_hold(lite, monkeypatch):
    bridge, read, waiting = lite.board.scope, lite.board.scope.read, []

    def watched(length, timeout):
        data = read(length, timeout)
        waiting.append(len(data) + lite.board.machine.shared.from_target_bytes)
        return data

    monkeypatch.setattr(bridge, "read", watched)
    assert lite.keygen(bytes(32)).private_key == PRIVATE_KEY
    assert 128 < max(waiting) <= 140


def test_a_lost_piece_of_a_key_is_noticed(lite):
    lite.load_key(PRIVATE_KEY)
    key = split_key(lite.config, PRIVATE_KEY)
    lite.link.upload(key[:245])
    with pytest.raises(TargetError, match="BAD_OFFSET"):
        lite.link.command("u", data=(490).to_bytes(4, "little") + key[490:735])
    lite.link.upload(key[:-1])
    with pytest.raises(TargetError, match="BAD_LENGTH"):
        lite.link.command("k")


def test_a_slow_signature_is_waited_for(lite):
    lite.load_key(PRIVATE_KEY)
    assert ML_DSA_65.verify(PUBLIC_KEY, b"", lite.sign(b""))
    assert lite.cycles() > LIBRARY_TIMEOUT_SECONDS * CLOCK_HZ


def test_a_long_capture_stays_aligned_and_survives_a_stuck_target(lite):
    data = bytes(lite.operations["sec-and"].input_bytes)

    def run():
        return lite.run("sec-and", data), lite.cycles()

    outputs, cycles = zip(*(run() for _ in range(60)), strict=True)
    assert (len(set(outputs)), len(set(cycles))) == (60, 1)

    machine = lite.board.machine
    machine.enter(machine.image.symbol("fault_handler").address)
    with pytest.raises(LinkError, match="no valid reply"):
        run()
    lite.reset()
    output, again = run()
    assert output not in outputs
    assert again == cycles[0]


@pytest.mark.parametrize("board", REAL_BOARDS)
def test_the_trigger_covers_no_input_handling_and_only_a_status_follows(board):
    device = emulate(Config(board=board), seed=1)
    machine = device.board.machine
    device.start(device.stage("keygen", split(bytes(32), 2)))
    machine.run_until("board_trigger_high")
    with machine.profile() as covered:
        machine.run_until("board_trigger_low")
    assert machine.shared.trigger_is_high
    assert "hushsign_keygen" in covered.functions
    assert covered.functions.keys().isdisjoint({"board_receive", "board_send", "target_take_seed"})
    machine.run()
    assert not machine.shared.trigger_is_high
    assert machine.shared.from_target_bytes == 6
