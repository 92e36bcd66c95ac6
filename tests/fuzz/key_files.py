"""Key files: each is refused in one line, or holds a key that survives being saved.

An input is a byte that picks the parameter set to ask for, one that picks an encoding, and the
content. Encoding it here keeps the base64 and the outer lengths right, whatever the mutation.
"""

import base64
import contextlib
import datetime

from asn1crypto import parser, pem
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from dilithium_py.ml_dsa import ML_DSA_44

from hushsign import PrivateKey, PublicKey
from hushsign.capture.errors import InputError
from hushsign.capture.keys.signature import explain_length

ML_DSA_44_ALGORITHM = bytes.fromhex("300b 0609 608648016503040311")


def der(tag, *contents):
    return parser.emit(tag >> 6, tag >> 5 & 1, tag & 31, b"".join(contents))


def pkcs8(octets, version=b"\0", *more):
    return der(0x30, der(2, version), ML_DSA_44_ALGORITHM, der(4, octets), *more)


ASKED_SETS = (None, 44, 65, 87)
ENCODINGS = (
    bytes,
    pkcs8,
    base64.encodebytes,
    lambda content: content.hex(" ").upper().encode(),
    lambda content: pem.armor("PRIVATE KEY", content),
    lambda content: pem.armor("PUBLIC KEY", content),
    lambda content: pem.armor("CERTIFICATE", content),
    lambda content: pem.armor("ENCRYPTED PRIVATE KEY", content),
)


def seeds():
    seed = bytes(range(32))
    public, expanded = ML_DSA_44.key_derive(seed)
    keys = [PrivateKey(44, seed), PrivateKey(44, expanded=expanded), PublicKey(44, public)]
    files = [key.to_pem() for key in (*keys, PrivateKey(65, seed), PrivateKey(87, seed))]
    files += _files_of_others(serialization.load_pem_public_key(keys[2].to_pem()))
    contents = [pem.unarmor(file)[2] for file in files] + [seed, public, expanded]
    contents += [expanded + public, der(0x30, der(4, seed), der(4, expanded)), der(4, expanded)]
    contents += [pkcs8(der(0x80, seed), b"\1", der(0x81, b"\0", public))]
    # The lengths of a signature, and of a private key of round 3.
    contents += [expanded[:2420], expanded[:2528]]
    for content in contents:
        yield from (bytes([0, encoding]) + content for encoding in range(len(ENCODINGS)))
    array = "const uint8_t seed[32] = {" + ", ".join(map(hex, seed)) + "};"
    listing = f"ML-DSA-44 Private-Key:\nseed:\n    {seed.hex(':')}\n"
    texts = [
        array.encode(),
        listing.encode(),
        files[0].decode().encode("utf-16"),
        files[0] + files[3],
    ]
    texts += [b"ssh-ed25519 AAAA", pem.armor("PRIVATE KEY", seed, {"Proc-Type": "4,ENCRYPTED"})]
    texts += [f"{seed.hex()}\nand\n{public.hex()}".encode()]
    yield from (bytes([1, 0]) + file for file in (seed, *files, *texts))


def _files_of_others(public_key):
    """An Ed25519 key, and the certificate that it gives to `public_key`."""
    issuer = ed25519.Ed25519PrivateKey.from_private_bytes(bytes(32))
    name, day = x509.Name.from_rfc4514_string("CN=fuzz"), datetime.datetime(2030, 1, 1)
    certificate = x509.CertificateBuilder(name, name, public_key, 1, day, day).sign(issuer, None)
    as_pem = serialization.Encoding.PEM
    return [
        issuer.private_bytes(
            as_pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        ),
        certificate.public_bytes(as_pem),
    ]


def check(data):
    if len(data) < 2:
        return
    asked, content = ASKED_SETS[data[0] % len(ASKED_SETS)], data[2:]
    file = ENCODINGS[data[1] % len(ENCODINGS)](content)
    if private := _decode(PrivateKey, file, asked):
        _compare(private.public_key, _public_key_of, content)
        _compare(private.public_key, _public_key_of, file)
    if public := _decode(PublicKey, file, asked):
        _compare(public, serialization.load_der_public_key, content)
    assert explain_length(file, asked or 65).isprintable()


def _decode(kind, file, asked):
    try:
        key = kind.decode(file, set=asked)
    except InputError as error:
        refusal = str(error)
    else:
        saved = kind.decode(key.to_pem())
        assert saved.to_pem() == key.to_pem()
        assert asked in (None, key.set)
        return key
    assert refusal.isprintable()
    return None


def _public_key_of(der):
    return serialization.load_der_private_key(der, password=None).public_key()


def _compare(public_key, load, der):
    """Where `cryptography` reads the content too, it finds the same key."""
    with contextlib.suppress(ValueError, TypeError, UnsupportedAlgorithm):
        assert load(der).public_bytes_raw() == public_key.raw
