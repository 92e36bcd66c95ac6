"""Random inputs against dilithium-py and cryptography."""

import hashlib
import random

import pytest
from core.library import host
from cryptography.hazmat.primitives.asymmetric import mldsa
from hypothesis import given, settings
from hypothesis import strategies as st
from signer.api import Error, Signer, dirty


def reference_key(parameter_set, seed):
    return getattr(mldsa, f"MLDSA{parameter_set}PrivateKey").from_seed_bytes(seed)


@pytest.mark.parametrize(
    ("message_bytes", "context_bytes"), [(0, 0), (1, 255), (69, 1), (206, 0), (1 << 20, 17)]
)
def test_both_profiles_agree_with_the_oracles(parameter_set, message_bytes, context_bytes):
    rng = random.Random(parameter_set + message_bytes)
    seed, message, context = map(rng.randbytes, (32, message_bytes, context_bytes))
    oracle, reference = host(parameter_set, 1).oracle, reference_key(parameter_set, seed)
    public, secret = oracle.key_derive(seed)
    expected = oracle.sign(secret, message, context, deterministic=True)
    for shares in (1, 2):
        signer = Signer(host(parameter_set, shares))
        signer.library.seed_entropy(seed)
        our_public, key = signer.keygen(seed)
        assert (our_public, signer.join(key)) == (public, secret)
        assert signer.sign(key, message, context, deterministic=True) == expected
        hedged = signer.sign(key, message, context)
        assert hedged != expected
        reference.public_key().verify(hedged, message, context)
        assert signer.verify(public, reference.sign(message, context), message, context) == 0


@settings(max_examples=60)
@given(
    st.sampled_from([44, 65, 87]),
    st.binary(min_size=32, max_size=32),
    st.binary(max_size=300),
    st.binary(max_size=255),
)
def test_any_signature_verifies_for_its_own_input_only(level, seed, message, context):
    signer = Signer(host(level, 1))
    signer.library.seed_entropy(seed)
    public, key = signer.keygen(seed)
    reference = reference_key(level, seed).public_key()
    assert public == reference.public_bytes_raw()
    signature = signer.sign(key, message, context)
    reference.verify(signature, message, context)
    assert signer.verify(public, signature, message, context) == 0
    assert signer.verify(public, signature, message + b"\0", context) == Error.SIGNATURE
    assert signer.verify(public, signature, message, context[1:] or b"\0" * 2) == Error.SIGNATURE


def test_drawn_seeds_follow_the_entropy_source(signer):
    def run(seed):
        signer.library.seed_entropy(seed)
        public, key = signer.keygen()
        signatures = [signer.sign(key, b"message") for _ in range(2)]
        assert signatures[0] != signatures[1]
        assert signer.verify(public, signatures[1], b"message") == 0
        return public, signatures

    first = run(b"one")
    assert run(b"one") == first
    assert run(b"two")[0] != first[0]


def test_signing_refreshes_every_share(hardened):
    _, key = hardened.keygen(bytes(32))
    before = bytes(key)
    hardened.sign(key, b"message")
    assert hardened.join(key) == hardened.join(before)
    words = range(hardened.shares_start, hardened.stored_bytes, 4)
    assert all(key[i : i + 4] != before[i : i + 4] for i in words)


def test_incremental_mu(plain):
    public, _ = plain.keygen(bytes(32))
    tr, state, mu = dirty(64), dirty(208), dirty(64)
    plain.call("hushsign_hash_public_key", tr, public)
    assert tr == hashlib.shake_256(public).digest(64)
    assert plain.call("hushsign_mu_init", state, bytes(tr), b"ctx", 3) == 0
    pieces = [b"a" * 67, b"", b"b" * 1000, b"c"]
    for piece in pieces:
        plain.call("hushsign_mu_update", state, piece, len(piece))
    plain.call("hushsign_mu_final", mu, state)
    assert mu == plain.oracle.prehash_external_mu(public, b"".join(pieces), b"ctx")
