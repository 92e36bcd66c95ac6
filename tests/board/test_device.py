"""The firmware on the emulated board, driven through the real SimpleSerial2 class."""

import hashlib
import io
import json
import os
import subprocess
import sys

import pytest
from dilithium_py.ml_dsa import ML_DSA_65

from hushsign.capture.config import PROFILES, SETS, Config
from hushsign.capture.device import MAX_STREAMED_BYTES
from hushsign.capture.emulator.board import emulate, snapshot_operation
from hushsign.capture.emulator.native import Stop
from hushsign.capture.errors import InputError, LinkError, Status, TargetError
from hushsign.capture.shares import join_key, split, split_key

SEED = bytes(range(32))
PUBLIC_KEY, PRIVATE_KEY = ML_DSA_65.key_derive(SEED)


@pytest.fixture(params=PROFILES)
def signer(request):
    with emulate(Config(profile=request.param), seed=1) as opened:
        opened.load_key(PRIVATE_KEY)
        yield opened


def reference(message, context=b""):
    return ML_DSA_65.sign(PRIVATE_KEY, message, context, deterministic=True)


def refusal(action):
    with pytest.raises(TargetError) as caught:
        action()
    assert caught.value.status.name in str(caught.value)
    return caught.value.status


def acvp_cases(vectors, mode, parameter_set, count):
    """The first `count` cases of each group, with the hex fields decoded."""
    for group in json.loads((vectors / "acvp" / f"ML-DSA-{mode}.json").read_text())["testGroups"]:
        if group["parameterSet"] == f"ML-DSA-{parameter_set}":
            for case in group["tests"][:count]:
                fields = (group | case).items()
                binary = {"seed", "pk", "sk", "message", "rnd", "signature"}
                yield {name: bytes.fromhex(v) if name in binary else v for name, v in fields}


def representative(tr, message):
    return hashlib.shake_256(tr + message).digest(64)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("parameter_set", SETS)
def test_acvp_sample(vectors, parameter_set, profile):
    device = emulate(Config(parameter_set, profile=profile), seed=1)
    keygen, sign, verify = (
        list(acvp_cases(vectors, mode, parameter_set, count))
        for mode, count in (("keyGen", 2), ("sigGen", 2), ("sigVer", 15))
    )
    assert (len(keygen), len(sign), len(verify)) == (2, 4, 15)
    for case in keygen:
        pair = device.keygen(case["seed"])
        assert (pair.public_key, pair.private_key) == (case["pk"], case["sk"])
    for case in sign:
        device.load_key(case["sk"])
        mu = representative(case["sk"][64:128], case["message"])
        assert device.sign_mu(mu, case.get("rnd", bytes(32))) == case["signature"]
    for case in verify:
        mu = representative(representative(b"", case["pk"]), case["message"])
        assert device.verify_mu(case["pk"], mu, case["signature"]) == case["testPassed"]


def test_identity_matches_the_build(signer):
    identity, config = signer.identify(), signer.config
    named = (identity.set, identity.shares, identity.profile, identity.board)
    assert Config(*named, memory="fast") == config
    assert identity.build_id == signer.board.firmware.build_id
    assert {"sign", "keygen"} <= set(signer.operations)


@pytest.mark.parametrize(
    "length", [0, 249, 250, MAX_STREAMED_BYTES, MAX_STREAMED_BYTES + 1, 3 << 20]
)
def test_messages_of_any_length_get_the_reference_signature(device, length):
    message, context = hashlib.shake_128(b"message").digest(length), b"c" * 255
    device.load_key(PRIVATE_KEY)
    signature = device.sign(io.BytesIO(message), context, deterministic=True)
    assert signature == reference(message, context)
    assert device.verify(PUBLIC_KEY, message, signature, context)
    assert not device.verify(PUBLIC_KEY, message + b"!", signature, context)


def test_fresh_keys_and_hedged_signatures_differ_between_boards(signer):
    results = []
    for _ in range(2):
        device = emulate(signer.config)
        public_key = device.keygen().public_key
        assert ML_DSA_65.verify(public_key, b"", device.sign(b""))
        device.load_key(PRIVATE_KEY)
        results += [public_key, device.sign(b"")]
    assert len(set(results)) == 4


def test_signatures_of_a_wrong_length_are_invalid(device):
    signature = reference(b"")
    for wrong in (b"", signature[:-1], signature + b"\0", signature + bytes(100_000)):
        assert not device.verify(PUBLIC_KEY, b"", wrong)


def test_bad_arguments_are_named(device):
    assert refusal(lambda: device.sign(b"")) == Status.NO_KEY
    assert refusal(lambda: device.sign_mu(bytes(64))) == Status.NO_KEY
    device.load_key(PRIVATE_KEY)
    for action, cause in (
        (lambda: device.sign(b"", bytes(256)), "at most 255 bytes"),
        (lambda: device.load_key(PUBLIC_KEY), "4032 bytes, not 1952"),
        (lambda: device.keygen(b"short"), "32 bytes, not 5"),
        (lambda: device.keygen("0" * 32), "a seed must be bytes, not str"),
        (lambda: device.load_key(None), "must be bytes, not NoneType"),
        (lambda: device.sign_mu("0" * 64), "mu must be bytes"),
        (lambda: device.verify(PUBLIC_KEY, b"", "00"), "a signature must be bytes"),
        (lambda: device.select_entropy("usb"), "choose from registers, callback"),
        (lambda: device.run("nothing", b""), "no operation 'nothing'"),
        (lambda: device.run("keygen", b""), "32 bytes, not 0"),
    ):
        with pytest.raises(InputError, match=cause):
            action()
    assert device.sign(b"", deterministic=True) == reference(b"")


def test_a_key_out_of_range_signs_nothing(signer):
    def load_and_sign():
        signer.load_key(PRIVATE_KEY[:128] + b"\xff" + PRIVATE_KEY[129:])
        signer.sign(b"")

    assert refusal(load_and_sign) == Status.BAD_KEY
    assert refusal(lambda: signer.link.download(1)) == Status.BAD_OFFSET


@pytest.mark.parametrize("path", ["registers", "callback"])
@pytest.mark.parametrize("failure", ["stalled", "seed-error", "clock-error"])
def test_a_failing_rng_signs_nothing_and_the_target_recovers(signer, failure, path):
    machine = signer.board.machine
    signer.select_entropy(path)
    machine.rng.fail(failure)
    assert refusal(lambda: signer.sign(b"")) == Status.RNG_FAILED
    assert not any(machine.read("target_output", signer.config.sizes.signature))
    machine.rng.fail(None)
    assert ML_DSA_65.verify(PUBLIC_KEY, b"", signer.sign(b""))


def test_a_board_whose_rng_is_dead_at_reset_still_verifies(device):
    device.board.machine.rng.fail("stalled")
    device.reset()
    assert refusal(device.keygen) == Status.RNG_FAILED
    assert device.verify(PUBLIC_KEY, b"", reference(b""))


def test_the_dwt_count_is_the_time_that_the_trigger_was_high(signer):
    config, machine = signer.config, signer.board.machine
    mu = representative(PRIVATE_KEY[64:128], bytes(2))
    data = split_key(config, PRIVATE_KEY) + mu + split(bytes(32), config.shares)
    if config.profile == "hardened":
        data += PUBLIC_KEY[32:]
    with machine.profile(["hushsign_sign_mu"]) as profile:
        assert signer.run("sign", data) == reference(b"")
    (call,) = profile.calls
    trigger = machine.shared.trigger_fell - machine.shared.trigger_rose
    assert call.end - call.start < signer.cycles() <= trigger < call.end - call.start + 50


def test_a_snapshot_runs_again_on_other_input(device):
    machine = device.board.machine
    snapshot = snapshot_operation(device, "keygen", bytes(32))
    assert machine.finish_call() == 0
    assert not machine.read("target_output").startswith(PUBLIC_KEY)
    machine.restore(snapshot)
    assert machine.snapshot() == snapshot
    machine.write("target_input", SEED)
    output = device.finish(device.operations["keygen"])
    assert output[:1952] == PUBLIC_KEY
    assert join_key(device.config, output[1952:]) == PRIVATE_KEY


def test_a_masked_board_never_holds_the_secret_whole():
    def holds_secret(device):
        ram = b"".join(
            part.data for part in device.board.machine.snapshot().memory if part.writable
        )
        return any(PRIVATE_KEY[at : at + 16] in ram for at in (32, 128, 1024))

    for profile in PROFILES:
        device = emulate(Config(profile=profile))
        device.load_key(PRIVATE_KEY)
        device.sign(b"")
        assert holds_secret(device) == (profile == "plain")
        device.reset()
        assert not holds_secret(device)


def test_an_idle_target_stops_at_once(device):
    machine = device.board.machine
    before = machine.cycles
    assert machine.run() == Stop.IDLE
    assert machine.cycles - before < 50


def test_a_late_reply_is_never_taken_for_a_later_one(device):
    with pytest.raises(LinkError, match="within 1 ms"):
        device.link.command("g", timeout_ms=1)
    with pytest.raises(LinkError, match="reset the device"):
        device.cycles()
    device.reset()
    assert device.identify().set == 65


def test_a_damaged_reply_is_refused(device, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    shared = device.board.machine.shared
    for position in range(12):
        for damage in (0x01, 0x80, None):
            device.link.send("v")
            assert device.board.scope.inWaiting() == 12
            if damage is None:
                shared.from_target_bytes = position
            else:
                shared.from_target[position] ^= damage
            with pytest.raises(LinkError):
                device.link.receive()
            device.reset()


@pytest.mark.parametrize("description", [b"", bytes(8), bytes(8) + b"two\nlines"])
def test_replies_that_make_no_sense_are_named(device, monkeypatch, description):
    replies = {"i": device.link.command("i"), "l": description, "t": b"\1"}
    monkeypatch.setattr(device.link, "command", lambda code, *_, **__: replies[code])
    with pytest.raises(LinkError, match="does not run hushsign's firmware"):
        device.run("keygen", bytes(32))
    with pytest.raises(LinkError, match="1 bytes where 4 were due"):
        device.cycles()


def test_the_bridge_loses_what_the_scope_would(device):
    for _ in range(20):
        device.link.serial.send_cmd("v", 0, b"")
    assert device.board.scope.inWaiting() == 200


def test_importing_chipwhisperer_leaves_no_files_and_no_logging(tmp_path):
    code = (
        "import logging; from hushsign.capture.protocol import import_chipwhisperer;"
        "import_chipwhisperer().target_logger.error('frame'); print(logging.getLogger().handlers)"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True
    )
    assert (result.stdout, result.stderr) == ("[]\n", "")
    assert not list(tmp_path.iterdir())
