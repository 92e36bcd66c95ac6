import re
import subprocess

import pytest
from dilithium_py.ml_dsa import ML_DSA_65

import hushsign
from examples.secure_boot.run import CONTEXT, REFUSED, RUNNING, Bootloader

SEED = bytes(range(32))
_, SECRET = ML_DSA_65.key_derive(SEED)


@pytest.fixture(scope="module", params=[("hardened", "fast"), ("plain", "small")], ids="-".join)
def build(request):
    return request.param


@pytest.fixture(scope="module")
def loader(build, tmp_path_factory):
    key = hushsign.PrivateKey(65, SEED).public_key
    return Bootloader(key, *build, tmp_path_factory.mktemp("boot"))


def sign(application, secret=SECRET, context=CONTEXT):
    return ML_DSA_65.sign(secret, application, context, deterministic=True)


def flip(data, index):
    changed = bytearray(data)
    changed[index] ^= 1
    return bytes(changed)


def test_only_the_signed_image_runs(loader):
    application = loader.application
    signature = sign(application)
    assert loader.boot(application, signature).output == RUNNING
    for slot in [
        (flip(application, 0), signature),
        (flip(application, -1), signature),
        (application, flip(signature, 100)),
        (application, sign(application, ML_DSA_65.key_derive(bytes(32))[1])),
        (application, sign(application, context=b"")),
        (application, signature, len(application) - 1),
        (application, signature, 0xFFFF_FFFF),  # erased flash
        (application, sign(b""), 0),  # would leave the vectors unsigned
    ]:
        assert loader.boot(*slot).output == REFUSED


def test_the_library_holds_verification_alone(loader, build):
    [archive] = loader.image.path.parent.glob("objects/*/libhushsign.a")
    listing = subprocess.check_output(["arm-none-eabi-nm", archive], text=True)
    defined = set(re.findall(r" [TR] (\S+)", listing))
    assert set(re.findall(r" U (\S+)", listing)) - defined <= {"memcmp", "memcpy", "memset"}
    assert {"hushsign_verify", "hushsign_verify_mu", "hushsign_mu_from_digest"} <= defined
    assert not [name for name in defined if re.search("_sign|keygen|mask|profile|entropy", name)]


def test_hardened_verifies_twice(loader, build):
    passes = loader.boot(loader.application, sign(loader.application)).profile.functions
    assert passes["hs_verify_message"].calls == (2 if build[0] == "hardened" else 1)
