"""HashML-DSA in the C library, the Python API and the command."""

import hashlib
import io
import json
import tracemalloc
from pathlib import Path

import pytest
from asn1crypto.algos import DigestAlgorithmId
from core.library import NULL, host
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from dilithium_py.ml_dsa import ML_DSA_65, default_parameters, hash_ml_dsa
from signer.api import Error, Signer, dirty

import hushsign

SEED, MESSAGE, CONTEXT = bytes(range(32)), b"a message\xff", b"ctx"
KEY = hushsign.PrivateKey(65, SEED)
PUBLIC, SECRET = ML_DSA_65.key_derive(SEED)
TR = SECRET[64:128]
DIGESTS = {
    "sha256": hashlib.sha256(MESSAGE).digest(),
    "sha512": hashlib.sha512(MESSAGE).digest(),
    "shake128": hashlib.shake_128(MESSAGE).digest(32),
    "shake256": hashlib.shake_256(MESSAGE).digest(64),
}
SIGN = "sign --key key.pem --out sig"
VERIFY = "verify --key pub.pem --sig sig"


def oid(name):
    return DigestAlgorithmId(name).dump()


def formatted(name, context=CONTEXT):
    """M' of FIPS 204 algorithm 4."""
    return bytes([1, len(context)]) + context + oid(name) + DIGESTS[name]


def from_digest(mu, tr, function, digest, context):
    arguments = (mu, tr, function, digest or NULL, len(digest), context or NULL, len(context))
    return host(65, 1).call("hushsign_mu_from_digest", *arguments)


@pytest.fixture
def files(run):
    Path("key.pem").write_bytes(KEY.to_pem())
    Path("pub.pem").write_bytes(KEY.public_key.to_pem())
    Path("message").write_bytes(MESSAGE)


@pytest.mark.parametrize("context", [b"", CONTEXT, bytes(range(255))], ids=len)
@pytest.mark.parametrize("name", DIGESTS)
def test_library_and_host_give_the_mu_of_the_standard(name, context):
    expected, mu = hashlib.shake_256(TR + formatted(name, context)).digest(64), dirty(64)
    assert from_digest(mu, TR, oid(name)[-1], DIGESTS[name], context) == 0
    assert mu == expected
    assert hushsign.compute_mu(KEY.public_key, MESSAGE, context=context, prehash=name) == expected


@pytest.mark.parametrize("name", ["sha256", "sha512", "shake128"])
def test_library_signs_as_dilithium_py_does(name):
    oracle = hash_ml_dsa.HashML_DSA(default_parameters.DEFAULT_PARAMETERS["ML_DSA_65"])
    signer, mu = Signer(host(65, 1)), dirty(64)
    assert from_digest(mu, TR, oid(name)[-1], DIGESTS[name], CONTEXT) == 0
    signature = signer.sign_mu(signer.split(SECRET), bytes(mu), bytes(32))
    assert signature == oracle._sign_with_pre_hash(SECRET, MESSAGE, name, CONTEXT, True)


def test_library_refuses_bad_arguments():
    mu = dirty(64)
    for function, length in [(1, 64), (3, 32), (11, 31), (12, 65), (2, 48), (0, 32), (257, 32)]:
        assert from_digest(mu, TR, function, bytes(length), b"") == Error.DIGEST
    assert from_digest(mu, TR, 1, bytes(32), bytes(256)) == Error.CONTEXT
    call = host(65, 1).call
    assert call("hushsign_mu_from_digest", mu, TR, 2, b"d", 0, NULL, 0) == Error.DIGEST
    good = [mu, TR, 1, bytes(32), 32, b"c", 1]
    for index in (0, 1, 3, 5):
        changed = [*good[:index], NULL, *good[index + 1 :]]
        assert call("hushsign_mu_from_digest", *changed) == Error.ARGUMENT
    assert mu == dirty(64)


def test_a_signature_verifies_in_its_own_mode_alone():
    modes = [None, *DIGESTS]
    with hushsign.open_device(65, profile="plain") as device:
        device.load_key(SECRET)
        for made in modes:
            signature = device.sign(MESSAGE, CONTEXT, prehash=made)
            for checked in modes:
                valid = device.verify(PUBLIC, MESSAGE, signature, CONTEXT, prehash=checked)
                assert valid == (made == checked)
        # Nor is it the pure signature of what it covers.
        assert not device.verify(PUBLIC, oid(made) + DIGESTS[made], signature, CONTEXT)
        with pytest.raises(hushsign.HushsignError, match="unsupported pre-hash 'md5'"):
            device.sign(MESSAGE, prehash="md5")


@pytest.mark.parametrize("prehash", [None, "sha512"])
def test_a_long_file_takes_constant_memory_and_only_mu_is_sent(prehash, tmp_path, monkeypatch):
    path, sent = tmp_path / "long", io.BytesIO()
    with path.open("wb") as file:
        file.truncate(32 << 20)
    with hushsign.open_device(65, profile="plain") as device, path.open("rb") as file:
        device.load_key(SECRET)
        device.sign_mu(bytes(64))
        write = device.board.scope.write
        monkeypatch.setattr(
            device.board.scope, "write", lambda data: (sent.write(bytes(data)), write(data))
        )
        tracemalloc.start()
        signature = device.sign(file, prehash=prehash)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 8 << 20
    assert 64 < sent.tell() < 512  # mu, and the commands that fetch the signature
    message = path.read_bytes()
    tail = oid(prehash) + hashlib.sha512(message).digest() if prehash else message
    assert ML_DSA_65._verify_internal(PUBLIC, bytes([bool(prehash), 0]) + tail, signature)


def test_commands_with_a_prehash(run, files):
    options = "--in message --context ctx --prehash shake256"
    signed = run(f"{SIGN} {options} --deterministic")
    assert signed == (0, "HashML-DSA-65 signature of 3309 bytes in sig\n", "")
    expected = ML_DSA_65._sign_internal(SECRET, formatted("shake256"), bytes(32))
    assert Path("sig").read_bytes() == expected
    assert run(f"{VERIFY} {options}").status == 0
    pure = run(f"{VERIFY} --in message --context ctx")
    assert pure.status == 1
    assert "as pure ML-DSA" in pure.out
    assert "128 bits, below the 192" in run("mu --key pub.pem --in message --prehash sha256").err


def test_commands_with_an_external_mu(run, files):
    mu = json.loads(run("mu --key pub.pem --in message --context ctx --json").out)["mu"]
    assert mu == ML_DSA_65.prehash_external_mu(PUBLIC, MESSAGE, CONTEXT).hex()
    assert run(f"{SIGN} --mu {mu}").status == 0
    hedged = Path("sig").read_bytes()
    load_pem_public_key(KEY.public_key.to_pem()).verify(hedged, MESSAGE, CONTEXT)
    assert run(f"{VERIFY} --mu {mu}").status == 0
    assert run(f"{VERIFY} --mu {mu[::-1]}").status == 1
    assert run(f"{SIGN} --mu {mu} --deterministic --force").status == 0
    assert hedged != Path("sig").read_bytes() == ML_DSA_65.sign(SECRET, MESSAGE, CONTEXT, True)


@pytest.mark.parametrize("command", [SIGN, VERIFY])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--in --mu is required"),
        ("--mu 00", "128 hexadecimal digits"),
        (f"--mu {'0' * 128} --in message", "not allowed with"),
        (f"--mu {'0' * 128} --context ctx", "already covers"),
        (f"--mu {'0' * 128} --prehash sha512", "already covers"),
        ("--in message --prehash md5", "invalid choice"),
    ],
    ids=lambda text: text[-24:],
)
def test_conflicting_options_are_named(run, files, command, options, cause):
    result = run(f"{command} {options}")
    assert result.status == 2
    assert cause in result.err
    assert not Path("sig").exists()
