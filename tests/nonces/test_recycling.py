import subprocess
from itertools import product

import numpy as np
import pytest
from core.library import ROOT
from scipy import stats

from hushsign.analysis.cycles.model import Phase, expected_attempts, rejections
from hushsign.capture.parameters import PARAMETERS
from tools.nonce_counts import MODES, THESIS, as_in_thesis, published, run_trials

SIGNATURES = 6000
LEVEL = 1e-4


@pytest.fixture(scope="module")
def trials():
    return run_trials(44, "alt-z", SIGNATURES)


def uniformity(packed):
    """p-values for all of z's range, and for its ends: a checked y can be biased only there."""
    p = PARAMETERS[44]
    octets = packed.reshape(-1, 9).astype(np.int32)
    fields = [
        (octets[:, 2 * i] | octets[:, 2 * i + 1] << 8 | octets[:, 2 * i + 2] << 16) >> 2 * i
        for i in range(4)
    ]
    z = p.gamma1 - (np.concatenate(fields) & (1 << p.z_bits) - 1)
    largest = p.gamma1 - p.beta - 1
    assert np.abs(z).max() <= largest
    counts = np.bincount(z + largest, minlength=2 * largest + 1)
    band = 9  # one standard deviation of c s1
    at_ends = int(counts[:band].sum() + counts[-band:].sum())
    return stats.chisquare(counts).pvalue, stats.binomtest(
        at_ends, z.size, 2 * band / counts.size
    ).pvalue


def test_accepted_z_is_uniform(trials):
    assert min(uniformity(trials.z)) > LEVEL


def test_keeping_columns_that_were_checked_makes_z_uneven():
    assert min(uniformity(run_trials(44, "alt-z", SIGNATURES, "reuse-checked").z)) < LEVEL


def test_real_signatures_have_the_counts_of_the_thesis(trials):
    counts = as_in_thesis(44, trials.attempts, trials.columns)
    assert counts == pytest.approx(published(44, "alt-z"), rel=0.03)


@pytest.mark.parametrize(("parameter_set", "nonce"), list(product(THESIS, MODES)))
def test_the_latency_model_has_the_counts_of_the_thesis(parameter_set, nonce):
    p = PARAMETERS[parameter_set]
    attempts = expected_attempts(p)
    again = sum(odds * phases[Phase.COLUMN] for odds, phases in rejections(p, nonce))
    columns = attempts * p.columns if nonce == "fips" else p.columns + attempts * again
    counts = as_in_thesis(parameter_set, attempts, columns)
    assert counts == pytest.approx(published(parameter_set, nonce), rel=0.03)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("PROFILE=plain NONCE=alt-r0", "only lab builds"),
        ("PROFILE=plain NONCE=alt", "only lab builds"),
        ("PROFILE=masked NONCE=alt-z", "only lab builds"),
        ("PROFILE=hardened NONCE=alt-z", "only lab builds"),
        ("PROFILE=hardened NONCE=direct", "NONCE must be one of"),
        ("PROFILE=masked NONCE=direct MEMORY=small", "needs MEMORY=fast"),
    ],
)
def test_the_library_is_refused_in_a_mode_that_it_must_not_have(tmp_path, settings, reason):
    command = ["make", "lib", f"OUT={tmp_path}", *settings.split()]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert reason in result.stderr
    assert not list(tmp_path.rglob("*.a"))
