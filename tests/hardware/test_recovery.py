"""Whatever goes wrong during a capture, the store ends up as that of an undisturbed one.

These are also the failures that users of these scopes have reported.
"""

import numpy as np
import pytest

import hushsign
from hushsign.capture.config import Config
from hushsign.capture.errors import HardwareError, InputError
from hushsign.capture.experiment import Experiment
from hushsign.capture.hardware import connect
from hushsign.capture.hardware.recorder import MAX_TRIES, SETTLING_SECONDS, Recorder
from hushsign.capture.store import read_store

# This chip has no RNG, so after each reset it works only if it is seeded again.
CONFIG = Config(board="stm32f3")
PLAIN = Config(profile="plain")
TRACES = 6
MISHAPS = {
    "missed trigger": "saw no trigger",
    "hang before the trigger": "saw no trigger",
    "hang after the trigger": "no valid reply",
    "damaged command": "BAD_CRC",
    "brown-out": "NOT_SEEDED",
    "bad CRC": "bad CRC",
    "short read": "too few samples",
    "wrong result": "wrong result",
    "unlocked clock": "not locked",
}


@pytest.fixture
def capture(tmp_path):
    """The trial run is capture 1, so trace n is capture n + 2."""

    def capture(name, **options):
        options = {"traces": TRACES, "gain": 30, "hardware": True} | options
        hushsign.capture_traces("sec-and", tmp_path / name, CONFIG, **options)
        return read_store(tmp_path / name).traces[:, :]

    return capture


@pytest.mark.parametrize("model", ["lite", "husky"])
def test_a_failed_capture_is_taken_again(attach, capture, caplog, model):
    attach(CONFIG, model)
    undisturbed = capture("undisturbed", traces=12)
    mishaps = MISHAPS | ({"FIFO overflow": "fast FIFO overflow"} if model == "husky" else {})
    rig = attach(CONFIG, model)
    rig.mishaps = {2 + 2 * index: mishap for index, mishap in enumerate(mishaps)}
    assert np.array_equal(capture("disturbed", traces=12), undisturbed)
    messages = [message for name, _, message in caplog.record_tuples if name == "hushsign"]
    for cause, message in zip(mishaps.values(), messages, strict=True):
        assert cause in message


@pytest.mark.parametrize(
    ("mishaps", "error", "cause"),
    [
        ({5: "unplugged"}, HardwareError, "NO_DEVICE"),
        ({5: "spike"}, HardwareError, "clipped at"),
        ({5: "Ctrl-C"}, KeyboardInterrupt, None),
        (dict.fromkeys(range(5, 5 + MAX_TRIES), "bad CRC"), HardwareError, "in a row.*bad CRC"),
    ],
)
def test_a_capture_that_stops_keeps_its_traces_and_resumes(
    attach, capture, tmp_path, mishaps, error, cause
):
    attach(CONFIG)
    undisturbed = capture("undisturbed")
    attach(CONFIG).mishaps = mishaps
    with pytest.raises(error, match=cause) as stop:
        capture("stopped")
    assert "holds 3 of 6 traces; --resume" in stop.value.__notes__[0]
    assert np.array_equal(read_store(tmp_path / "stopped").traces[:, :], undisturbed[:3])
    rig = attach(CONFIG)
    assert np.array_equal(capture("stopped", resume=True), undisturbed)
    assert rig.captures == 1 + 3


def test_resuming_keeps_the_gain_and_refuses_other_settings(attach, capture, tmp_path):
    attach(CONFIG).mishaps = {4: "unplugged"}
    with pytest.raises(HardwareError):
        capture("s")
    for model, options, change in [
        ("lite", {"gain": 20}, "gain_db was 29.99"),
        ("lite", {"samples_per_cycle": 1}, "samples_per_cycle was 4 and is now 1"),
        ("pro", {}, "model was ChipWhisperer Lite"),
        ("lite", {"seed": 1}, "seed was 0"),
    ]:
        attach(CONFIG, model)
        with pytest.raises(InputError, match=change):
            capture("s", resume=True, **options)
    attach(CONFIG).amplitude = 0
    with pytest.raises(HardwareError, match="measuring cable"):
        capture("s", resume=True)
    attach(CONFIG).amplitude /= 4
    stored = hushsign.capture_traces(
        "sec-and", tmp_path / "s", CONFIG, traces=TRACES, hardware=True, resume=True
    )
    assert (stored["captured"], round(stored["scope"]["gain_db"])) == (TRACES, 30)


def test_results_are_fetched_only_after_the_trace(attach):
    """A Husky Plus has cut long replies short during a large download. It holds 200 bytes."""
    rig = attach(PLAIN, "husky-plus")
    with connect(PLAIN) as device:
        capture = Recorder(device, "keygen").record(bytes(32), range(327_828))
    assert [waiting for kind, _, waiting in rig.events if kind == "download"] == [6]
    assert len(capture.output) > 5000


def test_a_slow_acknowledgement_is_waited_for(attach, monkeypatch):
    """The library's own wait for it ends after 250 ms, whatever timeout it is given."""
    rig = attach(PLAIN)
    with connect(PLAIN) as device:
        operation = device.stage("keygen", bytes(32))
        device.start(operation)
        due, read = rig.now + 0.4, rig.controlRead
        monkeypatch.setattr(
            rig, "controlRead", lambda *a, **k: read(*a, **k) if rig.now > due else bytes(4)
        )
        assert len(device.finish(operation)) == operation.output_bytes


def test_the_length_does_not_rest_on_the_scopes_trigger_count(attach):
    attach(PLAIN)
    with connect(PLAIN) as device:
        recorder, lengths, counts = Recorder(device, "keccak"), set(), set()
        for _ in range(3):
            lengths.add(recorder.record(bytes(200), range(100)).triggered_samples)
            counts.add(device.board.scope.adc.trig_count)
    assert (len(lengths), len(counts)) == (1, 3)


def test_a_fixed_input_crosses_the_line_masked_and_the_supply_settles(attach, capture):
    """Loading a fixed input of unusual weight has shifted a supply, and looked like a leak."""
    experiment = Experiment("sec-and", TRACES, "zero", CONFIG)
    fixed = experiment.inputs(range(TRACES), pinned=False)[experiment.labels == 0]
    assert np.unpackbits(fixed, axis=1).mean(axis=1) == pytest.approx([0.5] * 3, abs=0.1)
    rig = attach(CONFIG)
    capture("s")
    arms = [index for index, (kind, *_) in enumerate(rig.events) if kind == "arm"]
    for before, arm, command, download in (rig.events[index - 1 : index + 3] for index in arms):
        assert arm[1] - before[1] >= 0.99 * SETTLING_SECONDS > 0
        assert (len(command[2]), download[0]) == (6, "download")
    assert len(arms) == 1 + TRACES
