"""Every error is named, zeroes the outputs (api.check) and leaves no secret in the workspace."""

import hashlib
import random

import pytest
from core.library import NULL, host
from signer.api import Error, Signer, SignerError, dirty

SEED = bytes(range(32))


def assert_wiped(signer):
    size = signer.call("secret_bytes")
    assert size > 4096
    assert not any(signer.workspace[:size])


def test_context_over_255_bytes(signer):
    public, key = signer.keygen(SEED)
    for deterministic in (False, True):
        with pytest.raises(SignerError, match="CONTEXT"):
            signer.sign(key, b"message", bytes(256), deterministic=deterministic)
    # A length byte that wrapped would make this the same M'.
    signature = signer.sign(key, bytes(256) + b"message")
    assert signer.verify(public, signature, b"message", bytes(256)) == Error.CONTEXT


def with_field(signer, secret, index, field):
    """The private key with coefficient `index` of s1 || s2 replaced by eta - field."""
    bits = (2 * signer.oracle.eta).bit_length()
    shift = 8 * 128 + bits * index
    number = int.from_bytes(secret, "little") & ~((1 << bits) - 1 << shift) | field << shift
    return number.to_bytes(len(secret), "little")


def test_key_out_of_range(signer):
    secret, oracle = signer.join(signer.keygen(SEED)[1]), signer.oracle
    largest, count = 2 * oracle.eta, 256 * (oracle.l + oracle.k)
    for index in (0, 256 * oracle.l - 1, 256 * oracle.l, count - 1):
        for field in range(largest + 1, 1 << largest.bit_length()):
            with pytest.raises(SignerError, match="KEY"):
                signer.sign(signer.split(with_field(signer, secret, index, field)), b"message")
            assert_wiped(signer)


@pytest.mark.parametrize(("shares", "profile"), [(1, "plain"), (2, "masked"), (2, "leveled")])
def test_range_check_ends_at_eta(parameter_set, shares, profile):
    """These profiles take a key whatever its t0, so only the range can refuse it."""
    signer = Signer(host(parameter_set, shares, profile))
    secret, oracle = signer.join(signer.keygen(SEED)[1]), signer.oracle
    for index in (0, 256 * (oracle.l + oracle.k) - 1):
        signer.sign(signer.split(with_field(signer, secret, index, 2 * oracle.eta)), b"message")
        wrong = with_field(signer, secret, index, 2 * oracle.eta + 1)
        with pytest.raises(SignerError, match="KEY"):
            signer.sign(signer.split(wrong), b"message")


def test_attempts_are_bounded():
    """With every t0 coefficient at an extreme, an attempt almost always needs too many hints."""
    signer, rng = Signer(host(44, 1)), random.Random(1)
    secret = signer.join(signer.keygen(SEED)[1])
    t0 = sum(rng.choice([0, 8191]) << 13 * i for i in range(1024)).to_bytes(1664, "little")
    key = signer.split(secret[: -len(t0)] + t0)
    with pytest.raises(SignerError, match="ATTEMPTS"):
        signer.sign(key, b"message", deterministic=True)
    assert_wiped(signer)


@pytest.mark.parametrize("name", ["keygen", "sign"])
def test_one_failed_draw_fails_the_operation(signer, name):
    public, key = signer.keygen(SEED)
    secret, original = signer.join(key), bytes(key)

    def run(failing_draw):
        key[:] = original
        signer.library.seed_entropy(failing_draw=failing_draw)
        return signer.keygen() if name == "keygen" else signer.sign(key, b"message")

    run(0)
    last = signer.call("count_draws")
    for draw in {1, 2, 3, last // 2, last - 1, last} & set(range(1, last + 1)):
        with pytest.raises(SignerError, match="ENTROPY"):
            run(draw)
        assert_wiped(signer)
        assert signer.join(key) == secret
    assert signer.verify(public, signer.sign(key, b"message"), b"message") == 0


def test_masks_need_entropy_even_for_given_seeds(hardened):
    _, key = hardened.keygen(SEED)
    secret = hardened.join(key)
    hardened.entropy = NULL
    for operation in (
        lambda: hardened.keygen(SEED),
        lambda: hardened.split(secret),
        lambda: hardened.sign(key, b"message", deterministic=True),
    ):
        with pytest.raises(SignerError, match="ENTROPY"):
            operation()


def test_plain_needs_entropy_only_for_seeds(plain):
    plain.entropy = NULL
    public, key = plain.keygen(SEED)
    assert plain.verify(public, plain.sign(key, b"m", deterministic=True), b"m") == 0
    with pytest.raises(SignerError, match="ENTROPY"):
        plain.sign(key, b"m")


def test_success_leaves_no_secret_in_the_workspace(signer):
    expanded = hashlib.shake_256(SEED + bytes([signer.oracle.k, signer.oracle.l])).digest(128)
    nonce_seed = hashlib.shake_256(expanded[96:] + bytes(32 + 64)).digest(64)
    _, key = signer.keygen(SEED)
    secret = signer.join(key)
    for operation in (
        lambda: signer.keygen(SEED),
        lambda: signer.split(secret),
        lambda: signer.sign_mu(key, bytes(64), bytes(32)),
    ):
        signer.workspace = dirty(len(signer.workspace))
        operation()
        assert_wiped(signer)
        for value in (SEED, expanded[32:96], expanded[96:], nonce_seed, secret[128:160]):
            assert value[:16] not in signer.workspace


@pytest.mark.parametrize("shares", [1, 2])
def test_null_pointers(shares):
    signer = Signer(host(44, shares))
    signer.library.seed_entropy()
    public, key = signer.keygen(SEED)
    signature, entropy, work = signer.sign(key, b"m", b"c"), signer.entropy, signer.workspace
    out, mu = bytearray(signature), bytes(64)
    calls = {
        "hushsign_keygen": [bytearray(public), key.copy(), NULL, entropy, work],
        "hushsign_sign": [out, key, b"m", 1, b"c", 1, entropy, work],
        "hushsign_sign_mu": [out, key, mu, NULL, entropy, work],
        "hushsign_verify": [signature, len(signature), public, b"m", 1, b"c", 1, work],
        "hushsign_verify_mu": [signature, len(signature), public, mu, work],
        "hushsign_key_split": [key.copy(), signer.join(key), entropy, work],
        "hushsign_key_import": [key.copy(), entropy, work],
        "hushsign_mu_init": [dirty(208), mu, b"c", 1],
    }
    for name, arguments in calls.items():
        for index, argument in enumerate(arguments):
            if isinstance(argument, bytes | bytearray):
                changed = [*arguments[:index], NULL, *arguments[index + 1 :]]
                assert signer.call(name, *changed) == Error.ARGUMENT, (name, index)


def test_each_result_has_its_own_description():
    results, descriptions = [0, *Error, -99], set()
    for result in results:
        text = bytearray(64)
        host(44, 1).call("describe", text, len(text), result)
        descriptions.add(bytes(text))
    assert len(descriptions) == len(results)
