"""The t statistics, against SCALib and SciPy."""

import itertools

import numpy as np
import pytest
from scalib.metrics import MTtest, Ttest
from scipy.stats import ttest_ind

from hushsign.analysis.traces import GROUPS, ArrayTraces, assign_groups
from hushsign.analysis.tvla.tuples import first_copies, tuple_scores
from hushsign.analysis.tvla.welch import t_from_sums, t_from_traces


@pytest.fixture
def data():
    """Hamming weights of unequal classes that differ in mean, variance and skewness."""
    rng = np.random.default_rng(1)
    labels = (rng.random(3001) < 0.45).astype(np.uint16)
    traces = rng.binomial(32, 0.5, (labels.size, 9)).astype(np.int16)
    traces[:, 1] += labels
    traces[:, 2] += rng.integers(-3, 4, labels.size) * labels
    traces[:, 3] = rng.binomial(4, 0.2 + 0.6 * labels)
    traces[:, 4] += traces[:, 5] * labels
    return traces, labels


def scalib(traces, labels):
    test = Ttest(d=3)
    test.fit_u(np.ascontiguousarray(traces), labels)
    return test.get_ttest()


def power_sums(traces, groups):
    powers = traces.astype(np.int64)[:, None] ** np.arange(1, 7)[:, None]
    return np.array([powers[groups == group].sum(axis=0) for group in range(GROUPS)])


def test_the_sets_are_disjoint_balanced_and_in_time_order(data):
    _, labels = data
    groups = assign_groups(labels)
    assert np.array_equal(groups & 1, labels)
    assert set(np.bincount(groups)[:4]) == {labels.sum() // 2}
    for label in (0, 1):
        assert np.flatnonzero(groups == label).max() < np.flatnonzero(groups == 2 + label).min()


def test_integer_sums_agree_with_scalib_in_every_set(data):
    traces, labels = data
    groups = assign_groups(labels)
    t = t_from_sums(np.bincount(groups), power_sums(traces, groups))
    for row, chosen in enumerate([groups < GROUPS, groups >> 1 == 0, groups >> 1 == 1]):
        np.testing.assert_allclose(t[:, row], scalib(traces[chosen], labels[chosen]), atol=1e-8)


def test_integer_sums_agree_with_scipy(data):
    traces, labels = data
    groups = assign_groups(labels)
    t = t_from_sums(np.bincount(groups), power_sums(traces, groups))
    centred = [traces[labels == c] - traces[labels == c].mean(axis=0) for c in (0, 1)]
    prepared = [
        [traces[labels == c] for c in (0, 1)],
        [x**2 for x in centred],
        [(x / x.std(axis=0)) ** 3 for x in centred],
    ]
    for order, (zero, one) in enumerate(prepared):
        # SciPy divides variances by n - 1.
        expected = ttest_ind(zero, one, equal_var=False).statistic
        np.testing.assert_allclose(t[order, 0], expected, rtol=1e-3)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x,
        lambda x: x.astype(np.uint8),
        lambda x: x.astype(np.uint16) + 40_000,
        lambda x: x.astype(np.int64) * 10**9,
        lambda x: x.astype(">i2"),
        lambda x: x.astype(np.float32) / 1024 - 0.5,
        lambda x: x + 1e9,
        lambda x: x * 1e200,
        lambda x: x * 1e-200,
    ],
)
def test_t_does_not_depend_on_the_type_scale_or_offset_of_samples(data, convert):
    traces, labels = data
    source = ArrayTraces(convert(traces), labels)
    t, _ = t_from_traces(source, assign_groups(labels), range(1, 8), 3)
    np.testing.assert_allclose(t[:, 0], scalib(traces[:, 1:8], labels), atol=1e-6)


@pytest.mark.parametrize("order", [2, 3])
def test_every_tuple_agrees_with_scalib(data, order):
    traces, labels = data
    traces[:, 6] = 7
    traces[:, 7] = traces[:, 2]
    traces[:-1, 8] = traces[:-1, 1]
    traces[-1, 8] = traces[-1, 1] + 1
    source, groups, window = ArrayTraces(traces, labels), assign_groups(labels), range(1, 9)
    _, survey = t_from_traces(source, groups, window, 1)
    columns = np.flatnonzero(first_copies(source, window, order) & survey.varying)
    (scores,) = tuple_scores(source, groups, window, survey, columns, order)
    varying = [1, 2, 3, 4, 5, 8]
    expected = list(itertools.combinations_with_replacement(varying, order))
    assert list(map(tuple, scores.samples.T)) == expected
    oracle = MTtest(d=order, pois=np.ascontiguousarray(scores.samples, np.uint32))
    oracle.fit_u(traces, labels)
    np.testing.assert_allclose(scores.t[0], oracle.get_ttest(), atol=2e-3)
