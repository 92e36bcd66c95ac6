import base64
import io
import json
import random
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


def test_a_bare_seed_signs_once_its_set_is_named_and_a_raw_key_verifies(run, key):
    Path("seed").write_text(SEED.hex(" ").upper())
    Path("raw").write_bytes(key.public_key().public_bytes_raw())
    assert "name the set with --set" in run(SIGN, "--key", "seed").err
    assert run(SIGN, "--key", "seed", "--set", 65).status == 0
    key.public_key().verify(Path("sig").read_bytes(), MESSAGE)
    assert run(VERIFY, "--key", "raw").status == 0
    assert "draft" in run(VERIFY, "--key", "raw", "--context", "other").out
    assert "draft" not in run(VERIFY, "--context", "other").out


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
        (lambda signature: b"", "", "the file is empty"),
        (lambda signature: signature + b"\r\n", "", "a line break follows"),
        (lambda signature: signature.hex().upper().encode(), "", "it is hex text"),
        (base64.encodebytes, "", "it is base64 text"),
        (lambda signature: base64.encodebytes(signature[:-200] + bytes(200)), "", "is base64"),
        (lambda signature: Path("pub.pem").read_bytes(), "", "labelled PUBLIC KEY"),
        (lambda signature: signature[:2420], "", "length of an ML-DSA-44 signature"),
        (lambda signature: signature[:3293], "", "round-3 Dilithium3 signature"),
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
        (f"{SIGN} --out -", "standard output: name a file"),
        (f"{SIGN} --key /dev/stdin --in -", "same file"),
        (f"{SIGN} --determ", "unrecognized arguments"),
        (f"{SIGN} --set 44", "ML-DSA-65 key, not the ML-DSA-44"),
        (f"{SIGN} --shares 9", "from 2 to 8"),
        (f"{SIGN} --context {'x' * 256}", "at most 255 bytes"),
        (VERIFY, "sig: No such file"),
        (f"{VERIFY} --key key.pem", "found a private key"),
        ("keygen --out new --pub pub.pem", "pub.pem: already exists"),
        ("keygen --out new --pub new", "same file"),
        ("keygen --out new --pub new.pub --seed abc", "64 hexadecimal digits"),
        ("keygen --out new --pub new.pub --set ML-DSA-65", "choose from 44, 65, 87"),
        ("build --hardware", "unrecognized arguments"),
        ("build --library cortex-m4f --board stm32f4", "not a --board"),
        ("capture sec-and --out traces.npy", "then export"),
        ("tvla message --shares 2", "no firmware option"),
        ("tvla message --control random-vs-random", "or control"),
        ("tvla message --seed 0", "`seed` cannot apply"),
        ("attack . --set 65", "already recorded"),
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


def test_the_image_that_build_writes_is_the_one_that_flash_starts(run):
    built = json.loads(run("build --profile plain --json --out", "an image").out)
    assert built["build_id"].encode() in Path("an image/target.elf").read_bytes()
    assert Path("an image/target.hex").read_text().endswith(":00000001FF\n")
    flashed = json.loads(run("flash --profile plain --json").out)
    assert (flashed["build_id"], flashed["hardware"]) == (built["build_id"], False)


PRIVATE = hushsign.PrivateKey(65, SEED)
PUBLIC = PRIVATE.public_key


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: hushsign.sign(PUBLIC, b""), "expected a PrivateKey"),
        (lambda: hushsign.sign("key.pem", b""), "load_private_key, not str"),
        (lambda: hushsign.sign(PRIVATE, "text"), "'rb', not str"),
        (lambda: hushsign.sign(PRIVATE, Path("message")), "'rb', not .*Path"),
        (lambda: hushsign.sign(PRIVATE, io.StringIO("text")), "'rb', not StringIO"),
        (lambda: hushsign.sign(PRIVATE, b"", context="text"), "context must be bytes"),
        (lambda: hushsign.sign(PRIVATE, b"", context=bytes(256)), "at most 255"),
        (lambda: hushsign.sign(PRIVATE, b"", prehash="md5"), "choose from sha256"),
        (lambda: hushsign.sign(PRIVATE, b"", shares=2.5), "share count 2.5"),
        (lambda: hushsign.sign(PRIVATE, b"", control="no-masks"), "unknown option 'control'"),
        (lambda: hushsign.sign(PRIVATE, b"", nonce="alt"), "not for keys"),
        (lambda: hushsign.sign(PRIVATE, b"", set=44), "unknown option 'set'"),
        (lambda: hushsign.keygen(share=3), "unknown option 'share': choose from shares"),
        (lambda: hushsign.build(hardware=True), "unknown option 'hardware'"),
        (lambda: hushsign.open_device(config=None), "unknown option 'config'"),
        (lambda: hushsign.sign(PRIVATE, io.BufferedWriter(io.BytesIO())), "open for writing"),
        (lambda: hushsign.bench_elf(None, ["f"]), "must be a path"),
        (lambda: hushsign.bench_elf("a.elf", ["f"], buffers=[b""]), "must be a dict"),
        (lambda: hushsign.faults(None, 5), "pattern of cases"),
        (lambda: hushsign.sign_mu(PRIVATE, bytes(32)), "64 bytes, not 32"),
        (lambda: hushsign.verify(PRIVATE, b"", b""), "public_key, not PrivateKey"),
        (lambda: hushsign.verify(PUBLIC, b"", "00"), "signature must be bytes"),
        (lambda: hushsign.verify_mu(PUBLIC, "0" * 64, b""), "mu must be bytes"),
        (lambda: hushsign.compute_mu(PUBLIC, None), "not NoneType"),
        (lambda: hushsign.keygen(65, seed=1), "seed must be bytes, not int"),
        (lambda: hushsign.keygen([65]), "choose from 44, 65, 87"),
    ],
)
def test_a_wrong_argument_is_named_before_anything_is_built(monkeypatch, call, cause):
    monkeypatch.delattr("hushsign.signing.emulate")
    with pytest.raises(hushsign.HushsignError, match=cause):
        call()


def test_an_open_device_takes_the_keys_that_files_give():
    with hushsign.open_device(profile="plain") as device:
        device.load_key(PRIVATE)
        signature = device.sign(MESSAGE)
        assert device.verify(PUBLIC, MESSAGE, signature)
        with pytest.raises(hushsign.HushsignError, match="the key is for ML-DSA-44"):
            device.load_key(hushsign.PrivateKey(44, SEED))
    assert ml_dsa.ML_DSA_65.verify(PUBLIC.raw, MESSAGE, signature)


def test_every_public_name_can_be_imported():
    assert {"keygen", "sign", "verify", "bench", "tvla"} <= set(hushsign.__all__)
    assert all(callable(getattr(hushsign, name)) for name in hushsign.__all__)
