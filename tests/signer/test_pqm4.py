import hashlib

import numpy as np
import pytest
from signer.api import Error, SignerError, check, dirty

FIRST_DRAW = hashlib.shake_128(b"seed").digest(32)


def keypair(signer):
    public, secret = dirty(signer.public_bytes), dirty(signer.secret_bytes)
    check(signer.call("crypto_sign_keypair", public, secret), public, secret)
    return bytes(public), bytes(secret)


def sign(signer, secret, context):
    signature, length = dirty(signer.signature_bytes), np.ones(1, np.uintp)
    arguments = (signature, length, b"message", 7, context, len(context), secret)
    check(signer.call("crypto_sign_signature_ctx", *arguments), signature, length)
    assert length[0] == len(signature)
    return bytes(signature)


def verify(signer, public, signature, context):
    arguments = (signature, len(signature), b"message", 7, context, len(context), public)
    return signer.call("crypto_sign_verify_ctx", *arguments)


def test_first_draw_is_xi_or_rnd(signer):
    signer.library.seed_entropy(b"seed")
    public, secret = keypair(signer)
    assert (public, secret) == signer.oracle.key_derive(FIRST_DRAW)
    signer.library.seed_entropy(b"seed")
    signature = sign(signer, secret, b"ctx")
    assert signature == signer.oracle._sign_internal(secret, b"\0\3ctxmessage", FIRST_DRAW)
    assert verify(signer, public, signature, b"ctx") == 0
    assert verify(signer, public, signature, b"") == Error.SIGNATURE
    assert verify(signer, public, signature[:-1], b"ctx") == Error.SIGNATURE


def test_errors_leave_no_output(signer):
    _, secret = keypair(signer)
    with pytest.raises(SignerError, match="CONTEXT"):
        sign(signer, secret, bytes(256))
    for draw in range(1, signer.library.shares + 1):
        for operation in (lambda: keypair(signer), lambda: sign(signer, secret, b"")):
            signer.library.seed_entropy(failing_draw=draw)
            with pytest.raises(SignerError, match="ENTROPY"):
                operation()
