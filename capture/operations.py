"""Every operation that the lab can trace: whole signatures and keys, and the gadgets."""

import hashlib
import itertools
from collections.abc import Sequence
from functools import cache

from hushsign.capture import gadgets
from hushsign.capture.config import SETS, Config
from hushsign.capture.errors import InputError
from hushsign.capture.fields import KeySecret, Octets, Public, Values
from hushsign.capture.operation import Operation
from hushsign.capture.oracles import octets, to_bytes
from hushsign.capture.parameters import PARAMETERS, Parameters
from hushsign.capture.shares import join_key, split_key
from hushsign.capture.transcript import Reason, Signer, scheme

WHOLE = ("sign", "keygen")
_SEED = Octets(32)


def operation_names(config: Config) -> list[str]:
    return [*WHOLE, *_gadgets(config)]


def find_operation(name: str, config: Config) -> Operation:
    if name not in operation_names(config):
        known = ", ".join(operation_names(config))
        raise InputError(
            f"the {config.profile} profile has no operation {name!r}: choose from {known}"
        )
    if name in WHOLE:
        return (_sign if name == "sign" else _keygen)(PARAMETERS[config.set])
    return _gadgets(config)[name]


def private_key(parameters: Parameters, public: Values, secret: Values) -> bytes:
    """The FIPS 204 key with these public and secret fields."""
    return join_key(Config(parameters.set, profile="plain"), to_bytes(public) + to_bytes(secret))


def _key_fields(parameters: Parameters, key: bytes) -> tuple[Values, Values]:
    whole = octets(split_key(Config(parameters.set, profile="plain"), key))
    secret = SETS[parameters.set].secret
    return whole[:-secret], whole[-secret:]


def _gadgets(config: Config) -> dict[str, Operation]:
    found = (
        gadgets.kernels() if config.profile == "plain" else gadgets.gadgets(PARAMETERS[config.set])
    )
    return {operation.name: operation for operation in found}


def _constant(label: str, length: int) -> bytes:
    return hashlib.shake_256(f"hushsign lab {label}".encode()).digest(length)


@cache
def _keygen(parameters: Parameters) -> Operation:
    sizes = SETS[parameters.set]

    def oracle(seed: Values) -> Sequence[Values]:
        public_key, key = scheme(parameters).key_derive(to_bytes(seed))
        return [octets(public_key), *_key_fields(parameters, key)]

    public = [Public(Octets(n)) for n in (sizes.public_key, sizes.private_key - sizes.secret)]
    outputs = [*public, Octets(sizes.secret)]
    reference = [octets(_constant("seed", 32))[None]]
    return Operation("keygen", [_SEED], outputs, oracle, opens=True, reference=reference)


@cache
def _sign(parameters: Parameters) -> Operation:
    """Every trace has the reference's rho, tr, t0 and mu; K, s1, s2 and rnd are the secrets."""
    _, key = scheme(parameters).key_derive(_constant("seed", 32))
    public, secret = _key_fields(parameters, key)
    mu = _constant("mu", 64)
    rnd = _rnd_with_one_rejection(Signer(parameters, key), mu)

    def oracle(public: Values, secret: Values, mu: Values, rnd: Values) -> Sequence[Values]:
        key = private_key(parameters, public, secret)
        return [octets(scheme(parameters)._sign_internal(key, to_bytes(mu), to_bytes(rnd), True))]

    inputs = [
        Public(Octets(public.size), public),
        KeySecret(parameters),
        Public(Octets(len(mu)), octets(mu)),
        _SEED,
    ]
    outputs = [Public(Octets(SETS[parameters.set].signature))]
    reference = [values[None] for values in (public, secret, octets(mu), octets(rnd))]
    return Operation("sign", inputs, outputs, oracle, opens=True, reference=reference)


def _rnd_with_one_rejection(signer: Signer, mu: bytes) -> bytes:
    """The first attempt fails a z check, having run every gadget, and the second is accepted."""

    def suits(rnd: bytes) -> bool:
        attempts = signer.attempts(mu, rnd)
        return next(attempts).openings[-1].reason == Reason.Z_VERDICT and next(attempts).accepted

    return next(filter(suits, (_constant(f"rnd {n}", 32) for n in itertools.count())))
