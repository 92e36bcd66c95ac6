"""Fixed-against-random leakage assessment of any set of traces.

>>> report = assess(ArrayTraces(traces, labels), order=2)
>>> report.leak_found, report.leaks[0]

A t-test finds differences between two classes. It cannot show that none exists, so each report
states the smallest effect it would have seen and what it left out.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from hushsign.analysis.errors import AnalysisError
from hushsign.analysis.traces import Floats, TraceSet, assign_groups
from hushsign.analysis.tvla.report import Report
from hushsign.analysis.tvla.threshold import threshold
from hushsign.analysis.tvla.tuples import count_tuples, first_copies, tuple_scores
from hushsign.analysis.tvla.verdict import Tally
from hushsign.analysis.tvla.welch import Scores, t_from_sums, t_from_traces

MAX_ORDER = 3
_WINDOW_SAMPLES = 1 << 16
_SUMS_AT_ONCE = 1 << 15

Mask = NDArray[np.bool_]
WindowMap = Callable[[Callable[[range], Any], list[range]], Iterable[Any]]


@runtime_checkable
class SummedTraces(Protocol):
    """Traces that add themselves up faster than they can be read."""

    def power_sums(
        self, groups: NDArray[np.uint8], powers: int, window: range
    ) -> Iterator[NDArray[np.integer[Any]]]:
        """Yield exact sums, shaped (groups, powers, samples), for successive parts of `window`."""


def assess(
    traces: TraceSet,
    *,
    order: int = 1,
    multivariate: bool = False,
    window: range | None = None,
    title: str = "traces",
    not_covered: Sequence[str] = (),
    map_windows: WindowMap = map,
) -> Report:
    """Test each sample in `window` at orders 1 to `order`.

    With `multivariate`, also test the centred product of every `order` samples.
    `map_windows` can take the parts of a long window elsewhere; it keeps their order.
    Raises AnalysisError when no verdict is possible: an empty class, too few traces, or no leak
    in traces whose samples are all constant or include NaN or infinity.
    """
    window = range(traces.samples) if window is None else window
    check_order(order, multivariate)
    check_window(window, traces.samples)
    if multivariate and len(window) > _WINDOW_SAMPLES:
        raise AnalysisError(
            f"{len(window):,} samples are too many for a multivariate test; choose a window"
        )
    groups = assign_groups(traces.labels)
    ones = int(np.count_nonzero(groups & 1))
    sizes = (groups.size - ones, ones)
    tests = order * len(window)
    limits = threshold(tests, sizes)

    if multivariate:
        distinct = first_copies(traces, window, order)
        t, survey = t_from_traces(traces, groups, window, order)
        columns = np.flatnonzero(distinct & survey.varying)
        parts = iter([(t, survey.varying, survey.finite)])
        limits = threshold(tests + count_tuples(columns.size, order), sizes)
    elif isinstance(traces, SummedTraces):
        parts = _from_sums(traces, groups, window, order)
    else:
        parts = _from_batches(traces, groups, window, order, map_windows)

    tallies = [Tally(k + 1, 1, window, limits, traces.sites) for k in range(order)]
    first, varying, unusable = window.start, 0, list[int]()
    unusable_count = 0
    for t, varies, finite in parts:
        samples = np.arange(first, first + varies.size)
        for k, tally in enumerate(tallies):
            tally.add(Scores(k + 1, t[k], samples[None]))
        varying += int(varies.sum())
        unusable_count += int(np.count_nonzero(~finite))
        unusable += samples[~finite][:1].tolist()
        first += varies.size
    if first != window.stop:
        raise AnalysisError(f"the traces ended at sample {first:,}, before {window.stop:,}")
    if multivariate:
        tallies.append(Tally(order, order, window, limits, traces.sites))
        for scores in tuple_scores(traces, groups, window, survey, columns, order):
            tallies[-1].add(scores)

    leaks = sorted((leak for tally in tallies for leak in tally.leaks()), key=lambda leak: -leak.t)
    curves = tuple(tally.curve() for tally in tallies)
    gaps = [*not_covered, *_gaps(order, multivariate, window, traces.samples)]
    if unusable:
        gap = f"{unusable_count:,} samples that hold NaN or infinity, from sample {unusable[0]:,}"
        if not leaks:
            raise AnalysisError(f"no verdict: the rest shows no leak, but cannot test {gap}")
        gaps.append(gap)
    if not varying:
        raise AnalysisError("no verdict: every trace is the same")
    return Report(
        title=title,
        class_sizes=sizes,
        window=window,
        constant_samples=len(window) - varying - unusable_count,
        threshold=limits,
        curves=curves,
        leaks=tuple(leaks),
        not_covered=tuple(gaps),
        warnings=tuple(_warnings(groups & 1, sum(curve.unrepeated for curve in curves), leaks)),
    )


def check_order(order: int, multivariate: bool) -> None:
    if not 1 <= order <= MAX_ORDER:
        raise AnalysisError(f"the order must be 1 to {MAX_ORDER}, not {order}")
    if multivariate and order == 1:
        raise AnalysisError("a multivariate test needs order 2 or 3")


def check_window(window: range, samples: int) -> None:
    if window.step != 1 or not 0 <= window.start < window.stop <= samples:
        raise AnalysisError(
            f"the window {window.start}:{window.stop} is not a run within {samples:,} samples"
        )


def _from_batches(
    traces: TraceSet, groups: NDArray[np.uint8], window: range, order: int, map_windows: WindowMap
) -> Iterator[tuple[Floats, Mask, Mask]]:
    firsts = range(0, len(window), _WINDOW_SAMPLES)
    parts = [window[first : first + _WINDOW_SAMPLES] for first in firsts]
    for t, survey in map_windows(partial(t_from_traces, traces, groups, order=order), parts):
        yield t, survey.varying, survey.finite


def _from_sums(
    traces: SummedTraces, groups: NDArray[np.uint8], window: range, order: int
) -> Iterator[tuple[Floats, Mask, Mask]]:
    counts = np.bincount(groups)
    for block in traces.power_sums(groups, 2 * order, window):
        for first in range(0, block.shape[2], _SUMS_AT_ONCE):
            sums = block[..., first : first + _SUMS_AT_ONCE]
            total, squares = sums[:, :2].sum(axis=0, dtype=np.int64)
            mean = total // groups.size
            varies = (mean * groups.size != total) | (mean * total != squares)
            t = np.zeros((order, 3, varies.size))
            t[..., varies] = t_from_sums(counts, sums.compress(varies, axis=2))
            yield t, varies, np.ones_like(varies)


def _gaps(order: int, multivariate: bool, window: range, samples: int) -> Iterator[str]:
    if multivariate:
        yield f"orders above {order}"
    else:
        yield f"orders above {order}, and combinations of several samples"
    if len(window) < samples:
        yield f"{samples - len(window):,} samples outside the window {window.start}:{window.stop}"


def _warnings(labels: NDArray[Any], unrepeated: int, leaks: Sequence[object]) -> Iterator[str]:
    # Shuffled classes change about 2 * n0 * n1 / n times.
    ones = int(np.count_nonzero(labels))
    if np.count_nonzero(np.diff(labels)) < ones * (labels.size - ones) / labels.size / 2:
        yield "the classes are not interleaved, so drift during capture would look like a leak"
    if unrepeated and not leaks:
        yield f"{unrepeated:,} peaks crossed the threshold but did not repeat; take more traces"
