import pytest
from asn1crypto import core, parser, pem
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa
from dilithium_py import ml_dsa
from hypothesis import given, settings
from hypothesis import strategies as st

from hushsign import HushsignError, PrivateKey, PublicKey, load_private_key, load_public_key

SEED = bytes(range(32))
SETS = (44, 65, 87)
KEY = PrivateKey(44, SEED)
PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER
PKCS8 = serialization.PrivateFormat.PKCS8


def derive(parameter_set, seed=SEED):
    return getattr(ml_dsa, f"ML_DSA_{parameter_set}").key_derive(seed)


def der_of(text):
    return pem.unarmor(text)[2]


def flip(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


@pytest.mark.parametrize("parameter_set", SETS)
def test_pem_equals_what_cryptography_writes(parameter_set):
    theirs = getattr(mldsa, f"MLDSA{parameter_set}PrivateKey").from_seed_bytes(SEED)
    ours = PrivateKey(parameter_set, SEED)
    assert ours.to_pem() == theirs.private_bytes(PEM, PKCS8, serialization.NoEncryption())
    assert ours.public_key.to_pem() == theirs.public_key().public_bytes(
        PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )


@settings(max_examples=12)
@given(st.sampled_from(SETS), st.binary(min_size=32, max_size=32))
def test_an_expanded_key_gives_the_public_key_of_dilithium_py(parameter_set, seed):
    public, expanded = derive(parameter_set, seed)
    key = PrivateKey(parameter_set, expanded=expanded)
    assert key.public_key.raw == public
    assert PrivateKey.decode(key.to_pem()) == key
    assert PrivateKey(parameter_set, seed, expanded).public_key.raw == public


@pytest.mark.parametrize("parameter_set", [44, 65])
@pytest.mark.parametrize("form", ["seed", "expanded", "both"])
def test_rfc_9881_examples(vectors, parameter_set, form):
    stem = vectors / "rfc9881" / f"ML-DSA-{parameter_set}"
    files = [stem.with_name(stem.name + end) for end in (f"-{form}.priv", ".pub", ".crt")]
    private, public, certificate = (der_of(path.read_bytes()) for path in files)
    key = load_private_key(files[0])
    assert (key.set, key.public_key.raw) == (parameter_set, derive(parameter_set)[0])
    assert (key.seed is None, key.expanded is None) == (form == "expanded", form == "seed")
    assert key == PrivateKey.decode(private)
    assert key.public_key == load_public_key(files[1]) == load_public_key(files[2])
    assert key.public_key == PublicKey.decode(public) == PublicKey.decode(certificate)


@pytest.mark.parametrize(("number", "reason"), [(1, "its seed"), (2, "tr is not"), (3, "t0 does")])
def test_rfc_9881_bad_keys_are_refused_with_the_reason(vectors, number, reason):
    with pytest.raises(HushsignError, match=f"bad-ML-DSA-44-{number}.priv: .*{reason}"):
        load_private_key(vectors / "rfc9881" / f"bad-ML-DSA-44-{number}.priv")


@pytest.mark.parametrize(
    ("index", "reason"), [(0, "t0 does"), (40, "its seed"), (70, "tr is not"), (2559, "t0 does")]
)
def test_a_flipped_bit_in_any_part_is_noticed(index, reason):
    with pytest.raises(HushsignError, match=reason):
        PrivateKey(44, SEED, flip(derive(44)[1], index))


def test_a_coefficient_out_of_range_is_named():
    expanded = derive(44)[1]
    with pytest.raises(HushsignError, match="out of range"):
        PrivateKey(44, expanded=expanded[:128] + b"\xff" + expanded[129:])


def test_the_public_key_of_pkcs8_version_2_must_match():
    def version_2(public_key):
        version_1 = core.Sequence.load(der_of(KEY.to_pem()))
        algorithm, key = version_1[1].dump(), version_1[2].dump()
        members = (
            core.Integer(1).dump() + algorithm + key + parser.emit(2, 0, 1, b"\0" + public_key)
        )
        return parser.emit(0, 1, 16, members)

    assert PrivateKey.decode(version_2(KEY.public_key.raw)) == KEY
    with pytest.raises(HushsignError, match="another's public key"):
        PrivateKey.decode(version_2(flip(KEY.public_key.raw, 99)))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: PrivateKey(66, SEED), "unsupported parameter set 66"),
        (lambda: PrivateKey(44), "needs a seed or an expanded key"),
        (lambda: PrivateKey(44, "s" * 32), "a seed must be bytes, not str"),
        (lambda: PrivateKey(44, SEED[1:]), "32 bytes, not 31"),
        (lambda: PrivateKey(65, expanded=derive(44)[1]), "4032 bytes, not 2560"),
        (lambda: PublicKey(65, derive(44)[0]), "1952 bytes, not 1312"),
        (lambda: PrivateKey.decode(KEY.to_pem().decode()), "must be bytes, not str"),
        (lambda: PrivateKey.decode(SEED, "44"), "unsupported parameter set '44'"),
        (lambda: load_private_key(KEY.to_pem()), "path, not bytes"),
    ],
)
def test_a_wrong_argument_is_named(make, reason):
    with pytest.raises(HushsignError, match=reason):
        make()


def test_a_key_does_not_change_with_the_buffer_that_it_came_from():
    buffer = bytearray(SEED)
    key = PrivateKey(44.0, buffer)
    buffer[:] = bytes(32)
    assert (key.to_pem(), repr(key)) == (KEY.to_pem(), "PrivateKey(set=44)")
