"""PROFILE=plain MEMORY=small: its RAM, and that it is the same signer."""

import random
import re

import pytest
from core.library import ROOT, cortex_m, host
from core.test_build import functions_with
from signer.api import Error, Signer, SignerError, dirty
from signer.test_acvp import MODES, cases

from hushsign import Config
from hushsign.analysis.cycles.published import M4FSTACK
from hushsign.timing import measure

TINY = (1, "plain", "small")
BUILDS = [("cortex-m4f", 44), ("cortex-m4f", 65), ("cortex-m4f", 87), ("cortex-m3", 44)]
SEED = bytes(range(32))


def verify_workspace(library):
    config = (ROOT / library.out / "include/hushsign_config.h").read_text()
    return dirty(int(re.search(r"VERIFY_WORKSPACE_BYTES (\d+)", config)[1]))


@pytest.mark.parametrize("mode", MODES)
def test_every_vector(vectors, parameter_set, mode):
    """ASan guards the end of the workspace, which for verification is the small one."""
    signer = Signer(host(parameter_set, *TINY))
    if mode == "sigVer":
        signer.workspace = verify_workspace(signer.library)
    check, count = MODES[mode]
    selected = cases(vectors, mode, signer)
    assert len(selected) == count
    for case in selected:
        check(signer, case)


def test_same_bytes_as_the_fast_build(parameter_set):
    tiny, fast = Signer(host(parameter_set, *TINY)), Signer(host(parameter_set, 1))
    _, key = fast.keygen(SEED)
    matrix, rng = tiny.expand(key[:32]), random.Random(parameter_set)
    for _ in range(20):
        mu, rnd = rng.randbytes(64), rng.randbytes(32)
        assert tiny.sign_expanded(key, matrix, mu, rnd) == fast.sign_mu(key, mu, rnd)


def test_errors_leave_nothing():
    signer = Signer(host(44, *TINY))
    public, key = signer.keygen(SEED)
    signature = signer.sign(key, b"message")
    assert signer.verify(public, signature, b"message") == 0
    key[signer.stored_bytes - 1] = 0xFF
    signer.workspace = dirty(len(signer.workspace))
    with pytest.raises(SignerError, match="KEY"):
        signer.sign(key, b"message")
    assert not any(signer.workspace[:-8])
    signer.workspace = 0
    assert signer.verify(public, signature, b"message") == Error.ARGUMENT


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_ram_and_bytes_on_cortex_m(build):
    """With the hashing of the message, as pqm4 counts it. The library has no static data."""
    signer = Signer(cortex_m(*build, *TINY))
    library, limits = signer.library, M4FSTACK[build[1]]
    public, key = signer.keygen(SEED)
    expected_public, secret = signer.oracle.key_derive(SEED)
    assert (public, signer.join(key)) == (expected_public, secret)

    message, context = bytes(300), bytes(255)
    signature = signer.sign(key, message, context, deterministic=True)
    assert signature == signer.oracle.sign(secret, message, context, deterministic=True)
    assert library.profile.peak_stack + library.workspace_bytes <= limits.sign_ram
    hedged = signer.sign(key, message, context)
    assert library.profile.peak_stack + library.workspace_bytes <= limits.sign_ram

    used = len(verify_workspace(library))
    signer.workspace = dirty(library.workspace_bytes)
    assert signer.verify(public, hedged, message, context) == 0
    assert library.profile.peak_stack + used <= limits.verify_ram
    assert set(signer.workspace[used:]) == {0xA5}
    assert signer.verify(public, hedged, message) == Error.SIGNATURE


def test_the_benchmark_reports_that_ram():
    signer = Signer(cortex_m("cortex-m4f", 44, *TINY))
    library = signer.library
    public, key = signer.keygen(SEED)
    signature = signer.sign(key, bytes(59))
    to_sign = library.profile.peak_stack + library.workspace_bytes
    assert signer.verify(public, signature, bytes(59)) == 0
    to_verify = library.profile.peak_stack + len(verify_workspace(library))
    costs = measure(Config(44, profile="plain", memory="small")).small_costs
    assert (costs.sign_ram, costs.verify_ram) == (to_sign, to_verify)
    assert costs.sign <= 9_000_000
    assert costs.verify <= 2_100_000


def test_m3_has_no_variable_time_arithmetic():
    variable_time = "[su]mull|[su]mlal|[su]div"
    assert not functions_with(variable_time, cortex_m("cortex-m3", 44, *TINY))
    assert functions_with(variable_time, cortex_m("cortex-m4f", 44, *TINY))
