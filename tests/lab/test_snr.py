"""The SNR against its definition, and what shuffling does to it."""

import numpy as np
import pytest

from hushsign import Config
from hushsign.analysis.errors import AnalysisError
from hushsign.analysis.snr import snr, snr_from_sums
from hushsign.shuffling import ntt_snr


def test_both_estimates_find_a_planted_ratio():
    rng = np.random.default_rng(0)
    labels = rng.choice([3, 5, 9], 60_000)
    clean = np.outer(labels, [0, 4, 8]) + rng.integers(0, 20, (labels.size, 3))
    noisy = np.rint(clean + rng.normal(0, 10, clean.shape)).astype(np.int16)
    expected = np.var([3, 5, 9]) * np.array([0, 16, 64]) / (np.var(range(20)) + 100)
    sums = np.array([[(clean[labels == c] ** k).sum(axis=0) for k in (1, 2)] for c in (3, 5, 9)])
    counts = np.unique(labels, return_counts=True)[1]
    for estimate in (snr(np.array_split(noisy, 7), labels), snr_from_sums(counts, sums, 10)):
        assert estimate == pytest.approx(expected, rel=0.03, abs=3e-4)
    with pytest.raises(AnalysisError, match="two classes"):
        snr([noisy], np.zeros_like(labels))
    with pytest.raises(AnalysisError, match="read 10 traces"):
        snr([noisy[:10]], labels)


def test_shuffling_lowers_the_peak_and_only_with_random_orders():
    in_order, shuffled, unshuffled = (
        ntt_snr(config, traces=4000, noise=2)
        for config in (Config(profile="masked"), Config(), Config(control="no-masks"))
    )
    # Weights 0 and 22, under the noise and that of rounding.
    for peak in (in_order, unshuffled):
        assert peak.snr == pytest.approx(11**2 / (2**2 + 1 / 12), rel=0.1)
    assert shuffled.snr < in_order.snr / 5000
