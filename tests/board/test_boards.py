"""The signer on each chip: what fits, and the generator of chips without an RNG."""

from dataclasses import replace

import numpy as np
import pytest
from dilithium_py import ml_dsa

from hushsign.capture.build import Builder, build_firmware
from hushsign.capture.chips import BOARDS, REAL_BOARDS
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import emulate, snapshot_operation
from hushsign.capture.emulator.image import Image
from hushsign.capture.errors import DoesNotFitError, EmulatorError, Status, TargetError
from hushsign.capture.leakage import Replay

F3 = Config(board="stm32f3")
CORNERS = [
    *(Config(board=board) for board in REAL_BOARDS),
    Config(44, board="stm32f3"),
    Config(87, board="sam4s"),
    Config(shares=4, board="stm32f2"),
]
STACK_MARGIN = 128


@pytest.mark.parametrize("config", CORNERS, ids=str)
def test_keys_and_signatures_are_exact_within_the_stack(config):
    oracle = getattr(ml_dsa, f"ML_DSA_{config.set}")
    public_key, private_key = oracle.key_derive(bytes(32))
    expected = oracle.sign(private_key, b"text", deterministic=True)
    device = emulate(config, seed=1)
    machine = device.board.machine
    with machine.profile():
        device.select_entropy("callback")
        pair = device.keygen(bytes(32))
        assert (pair.public_key, pair.private_key) == (public_key, private_key)
        device.load_key(private_key)
        assert device.verify(public_key, b"text", expected)
        assert not device.verify(public_key, b"test", expected)
        assert device.sign(b"text", deterministic=True) == expected
    assert machine.shared.lowest_stack >= machine.shared.stack_limit + STACK_MARGIN
    assert machine.image.cpu == config.chip.cpu


def test_the_promised_configurations_have_enough_ram():
    promised = [Config(44, board=board) for board in REAL_BOARDS]
    promised += [Config(87, board=board) for board in REAL_BOARDS if board != "stm32f3"]
    promised += [Config(shares=4)]
    builder = Builder()
    assert [config for config in promised if not builder.has_ram(config)] == []


def test_a_build_takes_the_fastest_strategy_that_fits():
    assert build_firmware(Config()).config.memory == "fast"
    assert build_firmware(F3) == build_firmware(replace(F3, memory="small"))


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        (replace(F3, memory="fast"), "with the memory strategy small$"),
        (replace(F3, shares=3), "with 2 shares, or .*on stm32f4 or stm32f2"),
        (replace(F3, set=87), "as ML-DSA-65, or on stm32f4 or stm32f2 or stm32l4 or sam4s$"),
    ],
    ids=str,
)
def test_what_does_not_fit_says_what_would(config, advice):
    with pytest.raises(DoesNotFitError, match=rf"[\d,]+ bytes of SRAM .*missing.*{advice}"):
        build_firmware(config)


def test_every_variable_is_where_the_check_for_ram_sees_it():
    symbols = Image(build_firmware(F3).elf).symbols.values()
    in_ram = {
        symbol.name
        for symbol in symbols
        for region in F3.chip.ram
        if symbol.size and region.start <= symbol.address < region.end
    }
    in_state = {"overlay", "session", "library_result"}
    in_drivers = {"trigger_cycles", "generator_state", "next_word"}
    assert in_ram == in_state | in_drivers | {"target_workspace", "target_input", "target_output"}


@pytest.mark.parametrize("board", REAL_BOARDS)
def test_ram_ends_where_the_chips_does(board):
    machine = emulate(Config(board=board)).board.machine

    def erase(address):
        machine.set_register(0, address)
        machine.set_register(1, 4)
        machine.set_register(14, machine.image.symbol("main").address | 1)
        machine.enter(machine.image.symbol("hs_wipe").address)
        machine.finish_call()

    for region, original in BOARDS[board].mirrors:
        machine.write(original, b"full")
        erase(region.start)
        assert machine.read(original, 4) == bytes(4)
    for region in BOARDS[board].ram:
        erase(region.end - 4)
        with pytest.raises(EmulatorError, match=f"unmapped address {region.end:#x} in hs_wipe"):
            erase(region.end)


@pytest.mark.parametrize("board", ["stm32f3", "sam4s"])
def test_no_secret_is_handled_between_a_reset_and_a_seed(board):
    device = emulate(Config(board=board))
    public_key = device.keygen().public_key
    signature = device.sign(b"")
    device.reset()
    for command in "gkso":
        with pytest.raises(TargetError, match="NOT_SEEDED: the chip has no RNG"):
            device.link.command(command)
    assert device.verify(public_key, b"", signature)
    assert device.keygen().public_key != public_key


def test_a_chip_with_an_rng_takes_no_seed(device):
    with pytest.raises(TargetError) as caught:
        device.link.command("x", data=bytes(32))
    assert caught.value.status == Status.UNKNOWN_COMMAND


def test_the_generator_follows_its_seed_and_keeps_no_output():
    def draw(seed):
        device = emulate(F3)
        device.link.command("x", data=seed)
        machine = device.board.machine
        out = machine.image.symbol("target_output").address
        for number, value in enumerate([0, out, 400]):
            machine.set_register(number, value)
        machine.set_register(14, machine.image.symbol("main").address | 1)
        machine.enter(machine.image.symbol("generate").address)
        assert machine.finish_call() == 0
        words = set(np.frombuffer(machine.read(out, 400), np.uint32).tolist())
        state = machine.read("generator_state")
        assert len(words) == 100
        assert words.isdisjoint(np.frombuffer(state, np.uint32).tolist())
        assert state.startswith(bytes(32))
        assert not any(seed in memory.data for memory in machine.snapshot().memory)
        return words

    seed = bytes(range(100, 132))
    assert draw(seed) == draw(seed)
    assert draw(seed).isdisjoint(draw(seed[:-1] + b"!"))


@pytest.mark.parametrize("board", REAL_BOARDS[1:])
def test_replayed_traces_have_the_trigger_and_masks_of_their_own(board):
    device = emulate(Config(board=board), seed=1)
    operation = device.operations["refresh"]
    replay = Replay(snapshot_operation(device, "refresh", bytes(operation.input_bytes)))
    inputs = np.zeros((8, operation.input_bytes), np.uint8)
    replay.check_against_board({"target_input": inputs[:1]}, trace=3)
    wanted = {"target_output": operation.output_bytes}
    batch = replay.run({"target_input": inputs}, wanted).outputs["target_output"]
    assert len(np.unique(batch, axis=0)) == len(inputs)
    alone = replay.record({"target_input": inputs[:1]}, trace=3, outputs=wanted)
    assert alone.outputs["target_output"] == batch[3].tobytes()
    assert len(alone.samples) > 0
