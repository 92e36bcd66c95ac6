"""The ASN.1 structures of RFC 9881, RFC 5958 and X.509."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from asn1crypto import core, keys, parser, x509

from hushsign.capture.errors import InputError
from hushsign.capture.keys import raw
from hushsign.capture.keys.raw import Parts

_NIST = "2.16.840.1.101.3.4"
_IBM = "1.3.6.1.4.1.2.267"
_OIDS = {44: f"{_NIST}.3.17", 65: f"{_NIST}.3.18", 87: f"{_NIST}.3.19"}
_SETS = {oid: parameter_set for parameter_set, oid in _OIDS.items()}
# By prefix. Open Quantum Safe and Bouncy Castle used IBM's arcs for Dilithium too.
_OTHER_ALGORITHMS = {
    f"{_IBM}.1": "round-2 Dilithium",
    f"{_IBM}.6": "round-2 Dilithium",
    f"{_IBM}.7": "round-3 Dilithium",
    f"{_IBM}.11": "round-3 Dilithium with AES",
    f"{_IBM}.12": "the 2023 draft of ML-DSA (ipd)",
    "1.3.9999.2": "a hybrid with round-3 Dilithium",
    f"{_NIST}.4": "ML-KEM",
    **{f"{_NIST}.3.{arc}": "SLH-DSA" for arc in range(20, 32)},
    **{f"{_NIST}.3.{arc}": "HashML-DSA, an identifier that RFC 9881 bars" for arc in (32, 33, 34)},
}

_INTEGER, _BITS, _OCTETS, _OID, _SEQUENCE = 2, 3, 4, 6, 16
# The PEM label of a SEQUENCE, by the tags of its first members.
_LABELS: dict[tuple[int, ...], str] = {
    (_INTEGER, _SEQUENCE, _OCTETS): "PRIVATE KEY",
    (_SEQUENCE, _BITS): "PUBLIC KEY",
    (_SEQUENCE, _SEQUENCE, _BITS): "CERTIFICATE",
    (_SEQUENCE, _OCTETS): "ENCRYPTED PRIVATE KEY",
    (_INTEGER, _SEQUENCE): "PKCS12",
    (_OID,): "PKCS7",
    (_INTEGER, _OCTETS): "EC PRIVATE KEY",
    (_INTEGER, _INTEGER): "RSA OR DSA KEY",
}
_REQUEST_BODY = (_INTEGER, _SEQUENCE, _SEQUENCE, 0)
# The library needs quadratic time for a tag or an arc, whose bytes all have their top bit set.
_ENDLESS_NUMBER = re.compile(rb"(?<![\x80-\xff])[\x80-\xff]{1024}")


def _sequence(name: str, **fields: tuple[Any, ...]) -> Any:
    members = [(field, *spec) for field, spec in fields.items()]
    return type(name, (core.Sequence,), {"_fields": members})


_Algorithm = _sequence(
    "AlgorithmIdentifier",
    oid=(core.ObjectIdentifier,),
    parameters=(core.Any, {"optional": True}),
)
_PublicKeyInfo = _sequence(
    "SubjectPublicKeyInfo", algorithm=(_Algorithm,), key=(core.OctetBitString,)
)
_PrivateKeyInfo = _sequence(
    "OneAsymmetricKey",
    version=(core.Integer,),
    algorithm=(_Algorithm,),
    key=(core.OctetString,),
    attributes=(keys.Attributes, {"implicit": 0, "optional": True}),
    public_key=(core.OctetBitString, {"implicit": 1, "optional": True}),
)
_Both = _sequence("Both", seed=(core.OctetString,), expanded=(core.OctetString,))


class _PrivateKey(core.Choice):  # type: ignore[misc]
    _alternatives = [  # noqa: RUF012 (the library rewrites this list)
        ("seed", core.OctetString, {"implicit": 0}),
        ("expanded", core.OctetString),
        ("both", _Both),
    ]


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    # The library's own messages quote its input, which may be secret.
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError(f"the {what} is damaged: its ASN.1 is not valid") from None


def _bounded(der: bytes) -> bytes:
    if _ENDLESS_NUMBER.search(der):
        raise ValueError("a tag or an arc is too long")
    return der


def label_of(data: bytes) -> str | None:
    """Return the PEM label that `data` would carry, or None if it is not a known DER object."""
    try:
        members = _members(_bounded(data))
        tags = _tags(members)
        label = next((name for start, name in _LABELS.items() if tags[: len(start)] == start), None)
        if label == "CERTIFICATE" and _tags(_members(members[0])) == _REQUEST_BODY:
            return "CERTIFICATE REQUEST"
    except ValueError:
        return None
    return label


def _members(der: bytes) -> list[bytes]:
    """Return the first four members of a SEQUENCE, and none of anything else."""
    _, _, tag, _, contents, _ = parser.parse(der, strict=True)
    members: list[bytes] = []
    while tag == _SEQUENCE and contents and len(members) < 4:
        length = parser.peek(contents)
        members.append(contents[:length])
        contents = contents[length:]
    return members


def _tags(members: list[bytes]) -> tuple[int, ...]:
    return tuple(parser.parse(member)[2] for member in members)


@_parsing("certificate")
def leaf_keys(certificates: list[bytes]) -> list[bytes]:
    """Return the SubjectPublicKeyInfo of each certificate that issued none of the others."""
    bodies = [
        x509.Certificate.load(_bounded(der), strict=True)["tbs_certificate"] for der in certificates
    ]
    names = [(body["subject"].dump(), body["issuer"].dump()) for body in bodies]
    issuers = {issuer for subject, issuer in names if issuer != subject}
    leaves = [body for body in bodies if body["subject"].dump() not in issuers]
    return [body["subject_public_key_info"].dump() for body in leaves or bodies]


@_parsing("public key")
def decode_public(der: bytes) -> Parts:
    info = _PublicKeyInfo.load(_bounded(der), strict=True)
    return Parts(_parameter_set(info["algorithm"]), public=info["key"].native)


@_parsing("private key")
def decode_private(der: bytes) -> Parts:
    info = _PrivateKeyInfo.load(_bounded(der), strict=True)
    parameter_set = _parameter_set(info["algorithm"])
    if info["version"].native not in (0, 1):
        raise InputError("the private key has an unknown PKCS#8 version")
    parts = _private_parts(info["key"].native)
    if parts.set not in (None, parameter_set):
        raise InputError(f"the key is marked ML-DSA-{parameter_set}, but is ML-DSA-{parts.set}")
    public = info["public_key"].native or parts.public
    return replace(parts, set=parameter_set, public=public, bare=False)


def encode_public(parameter_set: int, key: bytes) -> bytes:
    return bytes(_PublicKeyInfo({"algorithm": {"oid": _OIDS[parameter_set]}, "key": key}).dump())


def encode_private(parameter_set: int, seed: bytes | None, expanded: bytes | None) -> bytes:
    key = _PrivateKey({"expanded": expanded} if seed is None else {"seed": seed})
    fields = {"version": 0, "algorithm": {"oid": _OIDS[parameter_set]}, "key": key.dump()}
    return bytes(_PrivateKeyInfo(fields).dump())


def _private_parts(octets: bytes) -> Parts:
    """Read RFC 9881's three forms, and OpenSSL's bare-seed, bare-priv and oqskeypair."""
    if (parts := raw.identify(octets)) and parts.is_private:
        return parts
    key = _PrivateKey.load(_bounded(octets), strict=True)
    if key.name == "both":
        return Parts(None, key.native["seed"], key.native["expanded"])
    if key.name == "seed":
        return Parts(None, seed=key.native)
    parts = raw.identify(key.native)
    return parts if parts and parts.is_private else Parts(None, expanded=key.native)


def _parameter_set(algorithm: Any) -> int:
    oid = algorithm["oid"].dotted
    if oid not in _SETS:
        names = (
            name for arcs, name in _OTHER_ALGORITHMS.items() if f"{oid}.".startswith(f"{arcs}.")
        )
        name = next(names, keys.PublicKeyAlgorithmId.map(oid).upper()[:60])
        raise InputError(f"the key's algorithm is {name}, not ML-DSA (FIPS 204)")
    if not isinstance(algorithm["parameters"], core.Void):
        raise InputError("the key's algorithm has parameters, which RFC 9881 forbids")
    return _SETS[oid]
