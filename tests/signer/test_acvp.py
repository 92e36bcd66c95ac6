"""NIST's vectors. They use the internal interface, so a message is M' and mu = H(tr || M')."""

import hashlib
import json

import pytest
from core.library import CORTEX_M_BUILDS, cortex_m, host
from signer.api import Error, Signer

from hushsign.capture.config import PROFILES


def cases(vectors, mode, signer):
    groups = json.loads((vectors / f"acvp/ML-DSA-{mode}.json").read_text())["testGroups"]
    fields = ("seed", "pk", "sk", "message", "rnd", "signature")
    return [
        {k: bytes.fromhex(v) if k in fields else v for k, v in (group | test).items()}
        for group in groups
        if group["parameterSet"] == f"ML-DSA-{signer.library.set}"
        for test in group["tests"]
    ]


def h(data):
    return hashlib.shake_256(data).digest(64)


def check_keygen(signer, case):
    public, key = signer.keygen(case["seed"])
    assert (public, signer.join(key)) == (case["pk"], case["sk"]), case["tcId"]


def check_sign(signer, case):
    mu = h(case["sk"][64:128] + case["message"])
    signature = signer.sign_mu(signer.split(case["sk"]), mu, case.get("rnd", bytes(32)))
    assert signature == case["signature"], case["tcId"]


def check_verify(signer, case):
    result = signer.verify_mu(case["pk"], case["signature"], h(h(case["pk"]) + case["message"]))
    assert result == (0 if case["testPassed"] else Error.SIGNATURE), case["tcId"]


MODES = {"keyGen": (check_keygen, 25), "sigGen": (check_sign, 20), "sigVer": (check_verify, 15)}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("profile", PROFILES)
def test_every_vector(vectors, parameter_set, profile, mode):
    signer = Signer(host(parameter_set, 1 if profile == "plain" else 2, profile))
    check, count = MODES[mode]
    selected = cases(vectors, mode, signer)
    assert len(selected) == count
    for case in selected:
        check(signer, case)


@pytest.mark.parametrize(
    "build",
    [
        (65, 3, "hardened", "small"),
        (87, 4, "leveled", "small"),
        (44, 5, "masked", "small"),
        (65, 6, "masked", "fast"),
        (44, 7, "hardened", "fast"),
        (87, 8, "hardened", "small"),
    ],
    ids=str,
)
def test_sample_at_each_share_count(vectors, build):
    signer, shares = Signer(host(*build)), build[1]
    check_keygen(signer, cases(vectors, "keyGen", signer)[shares])
    check_sign(signer, cases(vectors, "sigGen", signer)[10 + shares])


@pytest.mark.parametrize(
    "build",
    [
        *((*build, 1) for build in CORTEX_M_BUILDS),
        ("cortex-m4f", 65, 2),
        ("cortex-m3", 44, 2, "hardened", "small"),
        ("cortex-m4f", 44, 2, "leveled"),
    ],
    ids=str,
)
@pytest.mark.parametrize("mode", MODES)
def test_sample_on_cortex_m(vectors, build, mode):
    signer = Signer(cortex_m(*build))
    check, _ = MODES[mode]
    for case in cases(vectors, mode, signer)[:: 1 if mode == "sigVer" else 7]:
        check(signer, case)
