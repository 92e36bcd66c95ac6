"""hushsign.h from Python. Outputs start as a pattern, so a test sees what an error leaves."""

import random
from enum import IntEnum

from core.library import NULL


class Error(IntEnum):
    SIGNATURE = -1
    CONTEXT = -2
    ENTROPY = -3
    KEY = -4
    ATTEMPTS = -5
    ARGUMENT = -6
    FAULT = -7
    DIGEST = -8


class SignerError(Exception):
    """Raised only after checking that every output was zeroed."""

    def __init__(self, result):
        self.error = Error(result)
        super().__init__(self.error.name)


def dirty(size):
    return bytearray(b"\xa5" * size)


def check(result, *outputs):
    if result != 0:
        assert not any(map(any, outputs)), "an error left output behind"
        raise SignerError(result)


class Signer:
    def __init__(self, library):
        self.library, self.call, self.oracle = library, library.call, library.oracle
        self.entropy = library.entropy
        self.workspace = dirty(library.workspace_bytes)
        self.public_bytes = self.oracle._pk_size()
        self.secret_bytes = self.oracle._sk_size()
        self.signature_bytes = self.oracle._sig_size()
        self.shares_start = 32 + 64 + 416 * self.oracle.k
        self.share_bytes = self.secret_bytes - self.shares_start
        self.stored_bytes = self.shares_start + library.shares * self.share_bytes
        self.key_bytes = self.stored_bytes + library.derived_bytes

    def shared(self, seed):
        if seed is None:
            return NULL
        rng, first = random.Random(seed), int.from_bytes(seed)
        masks = [rng.getrandbits(256) for _ in range(self.library.shares - 1)]
        for mask in masks:
            first ^= mask
        return b"".join(share.to_bytes(32) for share in [first, *masks])

    def keygen(self, seed=None):
        public, key = dirty(self.public_bytes), dirty(self.key_bytes)
        arguments = (public, key, self.shared(seed), self.entropy, self.workspace)
        check(self.call("hushsign_keygen", *arguments), public, key)
        return bytes(public), key

    def split(self, secret):
        key = dirty(self.key_bytes)
        check(self.call("hushsign_key_split", key, secret, self.entropy, self.workspace), key)
        return key

    def load(self, stored):
        key = bytearray(stored) + dirty(self.library.derived_bytes)
        check(self.call("hushsign_key_import", key, self.entropy, self.workspace))
        return key

    def expand(self, rho):
        matrix = dirty(32 + 1024 * self.oracle.k * self.oracle.l)
        self.call("hushsign_expand_matrix", matrix, bytes(rho))
        return bytes(matrix)

    def join(self, key):
        secret = dirty(self.secret_bytes)
        self.call("hushsign_key_join", secret, bytes(key))
        return bytes(secret)

    def _sign(self, name, *arguments):
        signature = dirty(self.signature_bytes)
        check(self.call(name, signature, *arguments, self.entropy, self.workspace), signature)
        return bytes(signature)

    def sign(self, key, message, context=b"", *, deterministic=False):
        name = "hushsign_sign_deterministic" if deterministic else "hushsign_sign"
        return self._sign(name, key, message or NULL, len(message), context or NULL, len(context))

    def sign_mu(self, key, mu, rnd):
        return self._sign("hushsign_sign_mu", key, mu, self.shared(rnd))

    def sign_expanded(self, key, matrix, mu, rnd):
        return self._sign("hushsign_sign_mu_expanded", key, matrix, mu, self.shared(rnd))

    def verify(self, public, signature, message, context=b""):
        arguments = (message or NULL, len(message), context or NULL, len(context), self.workspace)
        return self.call("hushsign_verify", signature, len(signature), public, *arguments)

    def verify_mu(self, public, signature, mu):
        arguments = (signature, len(signature), public, mu, self.workspace)
        return self.call("hushsign_verify_mu", *arguments)
