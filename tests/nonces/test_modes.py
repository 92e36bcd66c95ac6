import json

import pytest
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PublicKey

import hushsign
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.checks import wrong_openings
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import emulate
from hushsign.capture.errors import InputError, Status, TargetError
from hushsign.capture.experiment import Experiment
from hushsign.capture.message import hash_message
from hushsign.capture.operations.transcript import Reason, Signer
from hushsign.capture.parameters import PARAMETERS
from hushsign.cli.main import main

SEED, RND = bytes(range(32)), bytes(32)
DIRECT = Config(profile="masked", nonce="direct")
NONCE_REFUSED = -9


@pytest.mark.parametrize(("profile", "nonce"), [("plain", "alt-z"), ("hardened", "alt")])
def test_recycled_signatures_match_the_oracle_and_verify(profile, nonce):
    with emulate(Config(profile=profile, nonce=nonce), seed=0) as device:
        pair = device.keygen(SEED)
        oracle, spent = Signer(PARAMETERS[65], pair.private_key, nonce), set()
        for message in (bytes([n]) for n in range(4)):
            mu = hash_message(pair.private_key[64:128], [message], b"")
            attempts, signature = list(oracle.attempts(mu, RND)), device.sign_mu(mu, RND)
            assert signature == oracle.signature(mu, attempts[-1])
            MLDSA65PublicKey.from_public_bytes(pair.public_key).verify(signature, message)
            spent |= {attempt.spent for attempt in attempts}
    assert spent & {2, 3, 4}, "no column was kept after a failed z check"


def first_counters(nonce):
    """The ExpandMask counters of the first attempt."""
    with emulate(Config(profile="plain", nonce=nonce), seed=0) as device:
        machine = pause_in_signing(device)
        counters = set()
        for _ in range(PARAMETERS[65].columns):
            machine.run_until("hs_profile_sample_y")
            counters.add(machine.register(2))
            machine.finish_call()
    return counters


def test_no_two_modes_share_a_column_of_y():
    """One y under two challenges would give that column of s1 away."""
    assert first_counters("fips") == set(range(5))
    assert first_counters("alt-z") == set(range(1 << 14, (1 << 14) + 5))


@pytest.mark.parametrize("profile", ["masked", "leveled"])
def test_direct_signatures_verify_and_need_the_rng_itself(profile):
    with emulate(Config(profile=profile, nonce="direct"), seed=0) as device:
        public = MLDSA65PublicKey.from_public_bytes(device.keygen(SEED).public_key)
        first, second = device.sign(b"message"), device.sign(b"message")
        public.verify(first, b"message")
        public.verify(second, b"message")
        assert first != second
        with pytest.raises(InputError, match="cannot be deterministic"):
            device.sign(b"message", deterministic=True)
        device.select_entropy("callback")
        with pytest.raises(TargetError):
            device.sign(b"message")


def pause_in_signing(device):
    device.keygen(SEED)
    device.link.command("h", data=bytes(64))
    device.link.send("s", 0)
    device.board.machine.run_until("hushsign_sign_mu")
    return device.board.machine


def test_the_library_refuses_an_rnd_for_direct_nonces():
    with emulate(DIRECT, seed=0) as device:
        machine = pause_in_signing(device)
        machine.set_register(3, machine.register(2))
        assert machine.finish_call() == NONCE_REFUSED % 2**32


@pytest.mark.parametrize("column", [0, 4])
def test_nothing_is_opened_after_a_failed_draw(column):
    with emulate(DIRECT, seed=0) as device:
        machine = pause_in_signing(device)
        signature = machine.register(0)
        for _ in range(column):
            machine.run_until("hs_profile_sample_y")
            machine.finish_call()
        machine.run_until("hs_profile_sample_y")
        machine.rng.fail("seed-error")
        with machine.profile() as profile:
            machine.run_until("board_trigger_low")
        assert "hs_b2a" in profile.functions
        assert "hs_open_shares" not in profile.functions
        assert not any(machine.read(signature, DIRECT.sizes.signature))
        with pytest.raises(TargetError) as failure:
            device.link.receive(device.timeout_ms)
        assert failure.value.status == Status.RNG_FAILED


def test_the_lab_chooses_y_through_the_rng():
    """The campaign itself checks that the signature is the oracle's for that y."""
    campaign = EmulatedCampaign(Experiment("sign", 16, "typical", DIRECT))
    assert list(wrong_openings(campaign, 2)) == []
    inputs = campaign.inputs(range(16))
    fixed = {place: rows[campaign.labels == 0] for place, rows in inputs.items()}
    assert all(len({row.tobytes() for row in rows}) == 8 for rows in fixed.values())
    opened = [
        b"".join(each.words.tobytes() for each in transcript if each.reason == Reason.Z)
        for transcript in campaign.replay.run(fixed).transcripts
    ]
    assert len(set(opened)) == 1
    assert opened[0]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"profile": "masked", "board": "stm32f3"}, "need a hardware RNG"),
        ({"profile": "leveled", "board": "sam4s"}, "need a hardware RNG"),
        ({"profile": "hardened"}, "for masked and leveled"),
        ({"profile": "masked", "memory": "small"}, "memory strategy fast"),
    ],
)
def test_direct_nonces_are_refused_where_they_cannot_work(options, reason):
    with pytest.raises(InputError, match=reason):
        Config(nonce="direct", **options)


def test_sign_says_that_the_bytes_are_not_standard_and_refuses_lab_modes(tmp_path, capsys):
    key, message = tmp_path / "key.pem", tmp_path / "message"
    message.write_bytes(b"message")
    keygen = ["keygen", "--out", str(key), "--pub", str(tmp_path / "public.pem")]
    assert main([*keygen, "--profile", "plain", "--nonce", "alt-z"]) == 0
    sign = ["sign", "--key", str(key), "--in", str(message), "--out", str(tmp_path / "sig")]
    assert main([*sign, "--profile", "plain", "--nonce", "alt-z"]) == 0
    assert "not the bytes that FIPS 204 specifies" in capsys.readouterr().out
    assert main([*sign, "--force", "--profile", "masked", "--nonce", "direct", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["standard_bytes"] is False
    with pytest.raises(InputError, match="has no proof"):
        hushsign.sign(hushsign.load_private_key(key), b"message", nonce="alt")
