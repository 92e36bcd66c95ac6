"""Key files as people save them: the same key, or a message that says what the file is."""

import base64
import datetime
import textwrap

import pytest
from asn1crypto import core, parser, pem
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, mlkem
from cryptography.hazmat.primitives.serialization import PrivateFormat, PublicFormat, pkcs7, pkcs12
from dilithium_py import dilithium, ml_dsa
from hypothesis import given, settings
from hypothesis import strategies as st

from hushsign import HushsignError, PrivateKey, PublicKey, load_private_key

SEED = bytes(range(100, 196, 3))
PUBLIC, EXPANDED = ml_dsa.ML_DSA_44.key_derive(SEED)
PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER
CLEAR, LOCKED = serialization.NoEncryption(), serialization.BestAvailableEncryption(b"password")
OURS = mldsa.MLDSA44PrivateKey.from_seed_bytes(SEED)
ISSUER = mldsa.MLDSA65PrivateKey.from_seed_bytes(bytes(32))
EC = ec.derive_private_key(7, ec.SECP256R1())
ED25519 = ed25519.Ed25519PrivateKey.from_private_bytes(SEED)
ML_KEM = mlkem.MLKEM768PrivateKey.from_seed_bytes(SEED * 2)
ML_DSA_44 = "2.16.840.1.101.3.4.3.17"


def private(key, encoding=PEM, encryption=CLEAR, form=PrivateFormat.PKCS8):
    return key.private_bytes(encoding, form, encryption)


def public(key, encoding=PEM):
    return key.public_key().public_bytes(encoding, PublicFormat.SubjectPublicKeyInfo)


def name(text):
    return x509.Name.from_rfc4514_string(f"CN={text}")


REQUEST = x509.CertificateSigningRequestBuilder(name("leaf")).sign(ED25519, None)


def certify(key, subject, issuer="issuer", note=b""):
    day = datetime.datetime(2026, 1, 1)
    builder = x509.CertificateBuilder(name(issuer), name(subject), key.public_key(), 1, day, day)
    extension = x509.UnrecognizedExtension(x509.ObjectIdentifier("2.999"), note)
    return builder.add_extension(extension, critical=False).sign(ED25519, None)


def certificate(*arguments, encoding=PEM, **options):
    return certify(*arguments, **options).public_bytes(encoding)


def sequence(*members):
    return parser.emit(0, 1, 16, b"".join(members))


def octets(data):
    return core.OctetString(data).dump()


def pkcs8(oid, key):
    return sequence(
        core.Integer(0).dump(), sequence(core.ObjectIdentifier(oid).dump()), octets(key)
    )


def key_info(oid, key):
    return sequence(sequence(core.ObjectIdentifier(oid).dump()), core.OctetBitString(key).dump())


def wrap(text, width, indent=""):
    return "".join(f"{indent}{text[at : at + width]}\n" for at in range(0, len(text), width))


def c_array(data):
    numbers = textwrap.fill(", ".join(f"{byte:#x}" for byte in data))
    return f"/* a key */\nconst uint8_t key[{len(data)}] = {{{numbers}}}; // ace\nint size = 32;\n"


def openssl_text(**parts):
    fields = (f"{name}:\n{wrap(data.hex(':'), 48, '    ')}" for name, data in parts.items())
    return f"ML-DSA-44 Private-Key:\n{''.join(fields)}".encode()


SPELLINGS = {
    "hex": bytes.hex,
    "upper case": lambda data: "0X" + data.hex().upper(),
    "0x": lambda data: "0x" + data.hex(),
    "spaces": lambda data: wrap(data.hex(" "), 48),
    "wrapped inside a byte": lambda data: wrap(data.hex(), 75),
    "colons": lambda data: wrap(data.hex(":"), 45, "    "),
    "label": lambda data: f"count = 0\nkey = {data.hex()}",
    "C array": c_array,
    "base64": lambda data: base64.encodebytes(data).decode(),
}
SAVES = {
    "as it is": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "indented": lambda text: ("  " + text.replace("\n", " \n\t")).encode(),
}
TITLED = {"text around": lambda text: f"Schlüssel: 2026\n\n{text}\nthe end\n".encode("cp1252")}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_raw_and_der_keys_read_the_same_however_they_are_spelled_and_saved(spelling):
    for how, save in (SAVES | ({} if spelling == "base64" else TITLED)).items():
        for data in SEED, EXPANDED, private(OURS, DER):
            key = PrivateKey.decode(save(SPELLINGS[spelling](data)), 44)
            assert key.public_key.raw == PUBLIC, how
        for data in PUBLIC, public(OURS, DER):
            assert PublicKey.decode(save(SPELLINGS[spelling](data))).raw == PUBLIC, how


@pytest.mark.parametrize(
    "save",
    [
        *(SAVES | TITLED).values(),
        lambda text: text.replace("\n", " ").encode(),
        lambda text: b'{"key": "%b"}' % text.replace("\n", "\\n").encode(),
    ],
    ids=[*SAVES, *TITLED, "one line", "json"],
)
def test_pem_reads_the_same_however_it_is_saved(save):
    assert PrivateKey.decode(save(private(OURS).decode())) == PrivateKey(44, SEED)
    for data in public(OURS), certificate(OURS, "leaf"):
        assert PublicKey.decode(save(data.decode())) == PublicKey(44, PUBLIC)


@pytest.mark.parametrize("parameter_set", [44, 65, 87])
def test_the_length_of_a_raw_key_gives_its_set(parameter_set):
    raw, expanded = getattr(ml_dsa, f"ML_DSA_{parameter_set}").key_derive(SEED)
    expected = PublicKey(parameter_set, raw)
    assert PublicKey.decode(raw) == PrivateKey.decode(expanded).public_key == expected
    assert PrivateKey.decode(expanded + raw).public_key == expected
    assert PrivateKey.decode(SEED, parameter_set).public_key == expected


@pytest.mark.parametrize(
    "seed",
    [b"\x30\x1e\x06" + bytes([28] * 29), b"\n\0" + SEED[4:] + b"\r\n", b"\xff\xfe" + SEED[2:]],
)
def test_a_raw_seed_that_starts_like_der_or_text_is_kept_whole(seed):
    assert PrivateKey.decode(seed, 65).seed == seed


def test_a_certificate_with_the_length_of_a_raw_key_is_a_certificate():
    excess = len(certificate(OURS, "leaf", encoding=DER, note=bytes(2000))) - 2592
    der = certificate(OURS, "leaf", encoding=DER, note=bytes(2000 - excess))
    assert (len(der), PublicKey.decode(der).raw) == (2592, PUBLIC)


@pytest.mark.parametrize(
    "data",
    [
        pkcs8(ML_DSA_44, SEED),
        pkcs8(ML_DSA_44, EXPANDED),
        pkcs8(ML_DSA_44, octets(EXPANDED + PUBLIC)),
        openssl_text(seed=SEED, priv=EXPANDED, pub=PUBLIC),
        openssl_text(seed=SEED, pub=PUBLIC),
        certificate(OURS, "leaf") + certificate(EC, "issuer") + private(OURS),
        public(OURS).rstrip() + private(OURS) * 2,
    ],
    ids=["bare-seed", "bare-priv", "oqskeypair", "-text", "seed and pub", "chain", "cat"],
)
def test_other_layouts_give_the_private_key(data):
    assert PrivateKey.decode(data).public_key.raw == PUBLIC


@pytest.mark.parametrize(
    "data",
    [
        certificate(OURS, "leaf") + certificate(ISSUER, "issuer"),
        certificate(EC, "root", "root")
        + certificate(OURS, "leaf")
        + certificate(ISSUER, "issuer", "root"),
        private(OURS, encryption=LOCKED) + certificate(OURS, "leaf", "leaf") + public(OURS),
        certificate(OURS, "leaf", encoding=DER, note=b"\n" + public(ISSUER)),
        openssl_text(seed=SEED, priv=EXPANDED, pub=PUBLIC),
    ],
    ids=["chain", "shuffled chain", "bundle", "PEM inside DER", "-text"],
)
def test_other_layouts_give_the_public_key(data):
    assert PublicKey.decode(data) == PublicKey(44, PUBLIC)


NOT_PRIVATE_KEYS = [
    (b"", "the file is empty"),
    (b"\xef\xbb\xbf\r\n", "the file is empty"),
    (b"hello\n", "text with no key"),
    (bytes(1 + (1 << 20)), "at most 1,048,576 bytes"),
    (SEED, "name the set with --set"),
    (SEED.hex().encode(), "name the set with --set"),
    (SEED.hex()[:-1].encode(), "whole bytes"),
    (b"{" + b"0x01020304, " * 8 + b"}", "whole bytes"),
    (b"{" + b"10, " * 32 + b"}", "whole bytes"),
    (EXPANDED + b"\n", "2561 bytes that are neither"),
    (EXPANDED + PUBLIC[::-1], "another's public key"),
    (openssl_text(seed=SEED[::-1], priv=EXPANDED), "its seed gives another"),
    (openssl_text(priv=SEED, pub=SEED[::-1]), "several keys"),
    (bytes(3309), "length of an ML-DSA-65 signature"),
    (private(OURS)[:70], "no END line"),
    (private(OURS)[10:], "no valid BEGIN line"),
    (private(OURS).replace(b"MDQC", b"MD*QC"), "not valid base64"),
    (private(OURS, DER) + b"\0", "damaged"),
    (private(OURS) + private(ISSUER), "found 2 private keys"),
    (pkcs8("2.16.840.1.101.3.4.3.18", octets(EXPANDED)), "marked ML-DSA-65, but is ML-DSA-44"),
    *((data, "a public key, which cannot") for data in (public(OURS), public(OURS, DER), PUBLIC)),
    *((certificate(OURS, "leaf", encoding=way), "a certificate, which") for way in (PEM, DER)),
    *((private(OURS, way, LOCKED), "encrypted private key: decrypt it") for way in (PEM, DER)),
    (certificate(OURS, "leaf") + private(OURS, PEM, LOCKED), "encrypted private key"),
    (private(EC, PEM, LOCKED, PrivateFormat.TraditionalOpenSSL), "ENCRYPTED EC PRIVATE KEY"),
    (pkcs12.serialize_key_and_certificates(b"key", EC, None, None, LOCKED), "encrypted PKCS#12"),
    (private(EC), "is EC, not ML-DSA"),
    (private(ED25519, DER), "is ED25519, not ML-DSA"),
    (private(ML_KEM), "is ML-KEM, not ML-DSA"),
    *((private(EC, way, CLEAR, PrivateFormat.TraditionalOpenSSL), "EC PRIV") for way in (PEM, DER)),
    (private(ED25519, form=PrivateFormat.OpenSSH), "OPENSSH PRIVATE KEY"),
    (pem.armor("ED25519 PRIVATE KEY", SEED), "found ED25519 PRIVATE KEY"),
    (pkcs8("1.3.6.1.4.1.2.267.7.6.5", bytes(4000)), "is round-3 Dilithium, not"),
    (pkcs8("1.3.6.1.4.1.2.267.11.4.4", bytes(2528)), "is round-3 Dilithium with AES"),
    (pkcs8("1.3.6.1.4.1.2.267.12.4.4", octets(EXPANDED)), "the 2023 draft"),
    (pkcs8("1.3.6.1.4.1.2.267.70", SEED), "is 1.3.6.1.4.1.2.267.70, not"),
]
NOT_PUBLIC_KEYS = [
    *((data, "a private key: keep it") for data in (private(OURS), private(OURS, DER), EXPANDED)),
    (SEED, "a private key"),
    (b"word, " * 218 + b"end.", "text with no key"),
    (public(OURS) + public(ISSUER), "found 2 public keys"),
    (certificate(OURS, "one") + certificate(ISSUER, "another"), "found 2 public keys"),
    (certificate(EC, "leaf") + certificate(ISSUER, "issuer"), "is EC, not ML-DSA"),
    (certificate(OURS, "leaf")[:500] + certificate(ISSUER, "issuer"), "damaged"),
    (certificate(OURS, "leaf")[500:] + certificate(ISSUER, "issuer"), "damaged"),
    (key_info("1.3.6.1.4.1.2.267.7.4.4", PUBLIC), "is round-3 Dilithium, not"),
    (key_info(ML_DSA_44, PUBLIC[1:]), "1312 bytes, not 1311"),
    (REQUEST.public_bytes(DER), "a certificate request"),
    (b"\x1f" + b"\xff" * 1_000_000, "neither DER"),
    (sequence(sequence(parser.emit(0, 0, 6, b"\xff" * 999_999 + b"\1")), b"\3\1\0"), "neither DER"),
    (pkcs7.serialize_certificates([certify(OURS, "leaf")], DER), "PKCS#7"),
    (
        ED25519.public_key().public_bytes(serialization.Encoding.OpenSSH, PublicFormat.OpenSSH),
        "an SSH key",
    ),
]


def reasons(cases):
    return pytest.mark.parametrize(("data", "reason"), cases, ids=[reason for _, reason in cases])


@reasons(NOT_PRIVATE_KEYS)
def test_a_file_that_is_no_private_key_is_named(tmp_path, data, reason):
    path = tmp_path / "my kéy"
    path.write_bytes(data)
    with pytest.raises(HushsignError, match=f"my kéy: .*{reason}"):
        load_private_key(path)


@reasons(NOT_PUBLIC_KEYS)
def test_a_file_that_is_no_public_key_is_named(data, reason):
    with pytest.raises(HushsignError, match=reason):
        PublicKey.decode(data)


@pytest.mark.parametrize("level", [2, 3, 5])
def test_a_raw_round_3_key_is_named(level):
    _, key = getattr(dilithium, f"Dilithium{level}").keygen()
    for data in key, key.hex().encode():
        with pytest.raises(HushsignError, match=f"round-3 Dilithium{level} private key"):
            PrivateKey.decode(data)


@pytest.mark.parametrize(
    "data",
    [
        b"my passphrase, in 32 characters\n",
        SEED.hex()[:32].encode(),
        wrap(EXPANDED.hex(), 64).encode().replace(b"\n", b"\n?", 1),
    ],
    ids=["text", "half a seed in hex", "the lines before a damaged one"],
)
def test_32_bytes_of_something_else_never_pass_for_a_seed(data):
    with pytest.raises(HushsignError):
        PrivateKey.decode(data, 44)


@settings(max_examples=400)
@given(
    st.sampled_from([private(OURS), private(OURS, DER), public(OURS, DER), SEED.hex().encode()]),
    st.integers(0, 64),
    st.binary(max_size=3),
    st.integers(0, 3),
)
def test_damage_raises_nothing_but_our_error_and_quotes_no_secret(data, at, inserted, removed):
    secrets = [SEED.hex()[-16:], private(OURS).decode().splitlines()[1][-16:], "\\x", "\n"]
    for kind in PrivateKey, PublicKey:
        try:
            shown = repr(kind.decode(data[:at] + inserted + data[at + removed :], 44))
        except HushsignError as error:
            shown = str(error)
        assert not any(secret in shown for secret in secrets)
