"""The ASN.1 structures of RFC 9881 and RFC 5958."""

from typing import Any

from asn1crypto import core, keys, x509

from hushsign.capture.errors import InputError

_OIDS = {
    44: "2.16.840.1.101.3.4.3.17",
    65: "2.16.840.1.101.3.4.3.18",
    87: "2.16.840.1.101.3.4.3.19",
}
_SETS = {oid: parameter_set for parameter_set, oid in _OIDS.items()}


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


def label_of(der: bytes) -> str:
    """Return the PEM label that a DER object would carry."""
    members = core.Sequence.load(der, strict=True)
    if isinstance(members[0], core.Integer):
        return "PRIVATE KEY"
    if isinstance(members[1], core.OctetString):
        return "ENCRYPTED PRIVATE KEY"
    return "PUBLIC KEY" if isinstance(members[1], core.BitString) else "CERTIFICATE"


def decode_public(der: bytes, *, in_certificate: bool) -> tuple[int, bytes]:
    """Return the parameter set and the raw key."""
    if in_certificate:
        certificate = x509.Certificate.load(der, strict=True)
        der = certificate["tbs_certificate"]["subject_public_key_info"].dump()
    info = _PublicKeyInfo.load(der, strict=True)
    return _parameter_set(info["algorithm"]), info["key"].native


def decode_private(der: bytes) -> tuple[int, bytes | None, bytes | None, bytes | None]:
    """Return the parameter set, and the seed, expanded key and public key where present."""
    info = _PrivateKeyInfo.load(der, strict=True)
    parameter_set = _parameter_set(info["algorithm"])
    if info["version"].native not in (0, 1):
        raise InputError("the private key has an unknown PKCS#8 version")
    key = _PrivateKey.load(info["key"].native, strict=True)
    parts = key.native if key.name == "both" else {key.name: key.native}
    return parameter_set, parts.get("seed"), parts.get("expanded"), info["public_key"].native


def encode_public(parameter_set: int, raw: bytes) -> bytes:
    return bytes(_PublicKeyInfo({"algorithm": {"oid": _OIDS[parameter_set]}, "key": raw}).dump())


def encode_private(parameter_set: int, seed: bytes | None, expanded: bytes | None) -> bytes:
    key = _PrivateKey({"expanded": expanded} if seed is None else {"seed": seed})
    fields = {"version": 0, "algorithm": {"oid": _OIDS[parameter_set]}, "key": key.dump()}
    return bytes(_PrivateKeyInfo(fields).dump())


def _parameter_set(algorithm: Any) -> int:
    oid = algorithm["oid"].dotted
    if oid not in _SETS:
        name = keys.PublicKeyAlgorithmId(oid).native
        raise InputError(f"the key's algorithm is {name}, not ML-DSA")
    if not isinstance(algorithm["parameters"], core.Void):
        raise InputError("the key's algorithm has parameters, which RFC 9881 forbids")
    return _SETS[oid]
