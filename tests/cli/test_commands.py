import io
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key
from dilithium_py import ml_dsa

import hushsign

SEED = bytes(range(32))
MESSAGE = b"a message\r\n\xff"
SIGN = "sign --key key.pem --in message --out sig"
VERIFY = "verify --key pub.pem --in message --sig sig"


@pytest.fixture
def key(run):
    """Leaves key.pem, pub.pem and message in the folder; returns cryptography's view of the key."""
    ours = hushsign.PrivateKey(65, SEED)
    Path("key.pem").write_bytes(ours.to_pem())
    Path("pub.pem").write_bytes(ours.public_key.to_pem())
    Path("message").write_bytes(MESSAGE)
    return load_pem_private_key(ours.to_pem(), None)


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_keygen_sign_and_verify_with_the_defaults(run):
    Path("message").write_bytes(MESSAGE)
    assert run("keygen --out key.pem --pub pub.pem").status == 0
    assert Path("key.pem").stat().st_mode & 0o777 == 0o600
    public_key = load_pem_public_key(Path("pub.pem").read_bytes())
    assert load_pem_private_key(Path("key.pem").read_bytes(), None).public_key() == public_key

    signed = run(SIGN, "--context", "grüß", "--json")
    assert json.loads(signed.out) == {
        "set": 65,
        "signature": "sig",
        "bytes": 3309,
        "nonce": "fips",
        "standard_bytes": True,
    }
    public_key.verify(Path("sig").read_bytes(), MESSAGE, "grüß".encode())
    assert run(VERIFY, "--context", "grüß") == (0, "valid signature\n", "")
    assert sorted(folder()) == ["key.pem", "message", "pub.pem", "sig"]


@pytest.mark.parametrize("parameter_set", [44, 87])
def test_the_set_comes_from_the_key_and_the_bytes_are_those_of_dilithium_py(run, parameter_set):
    oracle = getattr(ml_dsa, f"ML_DSA_{parameter_set}")
    Path("message").write_bytes(b"")
    keygen = f"keygen --out key.pem --pub pub.pem --set {parameter_set} --seed {SEED.hex()}"
    assert run(keygen).status == 0
    assert run(SIGN, "--deterministic").status == 0
    expected = oracle.sign(oracle.key_derive(SEED)[1], b"", deterministic=True)
    assert Path("sig").read_bytes() == expected


def test_an_expanded_key_signs_and_a_certificate_verifies(run, key, vectors):
    examples = vectors / "rfc9881"
    assert run(SIGN, "--key", examples / "ML-DSA-65-expanded.priv").status == 0
    assert run(VERIFY, "--key", examples / "ML-DSA-65.crt").status == 0


def test_signing_is_hedged():
    private_key = hushsign.PrivateKey(65, SEED)
    first, second = (hushsign.sign(private_key, MESSAGE, profile="plain") for _ in range(2))
    assert first != second
    assert hushsign.verify(private_key.public_key, MESSAGE, second, profile="plain")


def test_a_long_message_is_streamed_from_standard_input(run, key, monkeypatch):
    class Pipe(io.BytesIO):
        def read(self, size=-1):
            assert 0 < size <= 1 << 20
            return super().read(size)

    message = random.Random(1).randbytes(3_000_001)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(message)))
    assert run(SIGN, "--in", "-", "--profile", "plain").status == 0
    key.public_key().verify(Path("sig").read_bytes(), message)


@pytest.mark.parametrize(
    ("damage", "options", "reason"),
    [
        (lambda signature: signature[:-1], "", "not 3309 bytes"),
        (lambda signature: signature + bytes(5000), "", "not 3309 bytes"),
        (lambda signature: b"", "", "not 3309 bytes"),
        (lambda signature: bytes([signature[0] ^ 1]) + signature[1:], "", "does not match"),
        (lambda signature: signature, "--context other", "does not match"),
        (lambda signature: signature, "--in pub.pem", "does not match"),
    ],
)
def test_an_invalid_signature_exits_with_1(run, key, damage, options, reason):
    Path("sig").write_bytes(damage(key.sign(MESSAGE)))
    result = run(f"{VERIFY} --json {options}")
    assert (result.status, json.loads(result.out)["valid"]) == (1, False)
    assert reason in json.loads(result.out)["reason"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "COMMAND"),
        ("sing", "invalid choice"),
        ("sign --key key.pem", "required: --out"),
        (f"{SIGN} --key absent", "absent: No such file"),
        (f"{SIGN} --key pub.pem", "pub.pem: expected an ML-DSA private key"),
        (f"{SIGN} --key message", "message: found 12 bytes"),
        (f"{SIGN} --in .", "Is a directory"),
        (f"{SIGN} --out pub.pem", "--force replaces it"),
        (f"{SIGN} --out key.pem --force", "same file"),
        (f"{SIGN} --out ./message --force", "same file"),
        (f"{SIGN} --out absent/sig", "absent: no such directory"),
        (f"{SIGN} --out . --force", "not a regular file"),
        (f"{SIGN} --set 44", "ML-DSA-65 key, not the ML-DSA-44"),
        (f"{SIGN} --shares 9", "from 2 to 8"),
        (f"{SIGN} --context {'x' * 256}", "at most 255 bytes"),
        (VERIFY, "sig: No such file"),
        (f"{VERIFY} --key key.pem", "found a private key"),
        ("keygen --out new --pub pub.pem", "pub.pem: already exists"),
        ("keygen --out new --pub new", "same file"),
        ("keygen --out new --pub new.pub --seed abc", "64 hexadecimal digits"),
        ("bench --shares 2,,4", "from 2 to 8"),
        ("bench --signatures 1", "not 1"),
        ("bench --csv message", "already exists"),
        ("bench --plot cycles.txt", ".png"),
        ("bench --profile plain --control rng-only", "needs a masked profile"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_gives_one_line_and_changes_no_file(run, key, line, cause):
    before = folder()
    result = run(line)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
    assert folder() == before


def test_force_replaces_a_readable_file_with_a_private_one(run, key):
    Path("key.pem").chmod(0o644)
    before = folder()
    assert run("keygen --out key.pem --pub pub.pem --force --profile plain").status == 0
    assert Path("key.pem").stat().st_mode & 0o777 == 0o600
    assert folder()["key.pem"] != before["key.pem"]


def test_a_full_disk_leaves_the_old_files(run, key, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    before = folder()
    monkeypatch.setattr(os, "fsync", fail)
    result = run("keygen --out key.pem --pub pub.pem --force --profile plain")
    assert (result.status, folder()) == (2, before)
    assert "No space left" in result.err


def test_the_image_that_build_writes_is_the_one_that_flash_starts(run):
    built = json.loads(run("build --profile plain --json --out", "an image").out)
    assert built["build_id"].encode() in Path("an image/target.elf").read_bytes()
    assert Path("an image/target.hex").read_text().endswith(":00000001FF\n")
    flashed = json.loads(run("flash --profile plain --json").out)
    assert (flashed["build_id"], flashed["hardware"]) == (built["build_id"], False)


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("hushsign")]
    result = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "scipy", "matplotlib", "chipwhisperer", "cryptography"}


def test_every_public_name_can_be_imported():
    assert {"keygen", "sign", "verify", "bench", "tvla"} <= set(hushsign.__all__)
    assert all(callable(getattr(hushsign, name)) for name in hushsign.__all__)
