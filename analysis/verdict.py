"""Turn a stream of t scores into leaks, in memory that does not grow with the trace length."""

from dataclasses import replace

import numpy as np

from hushsign.analysis.errors import AnalysisError
from hushsign.analysis.report import Curve, Leak, Source
from hushsign.analysis.threshold import Threshold
from hushsign.analysis.traces import Indices, SiteMap
from hushsign.analysis.welch import Scores

CURVE_POINTS = 2000
MAX_LEAKS = 1000
"""The strongest leaks that a report lists. It counts the tests behind all the others."""


class Tally:
    """Collects the peaks of one kind of test: one order, univariate or multivariate."""

    def __init__(
        self, order: int, width: int, window: range, limits: Threshold, sites: SiteMap | None
    ) -> None:
        self._order, self._width, self._window = order, width, window
        self._limits, self._sites = limits, sites
        self._step = -(-len(window) // CURVE_POINTS)
        self._envelope = np.zeros(-(-len(window) // self._step))
        self._strongest: dict[tuple[int, ...], Leak] = {}
        self._tests = self._leaking = self._unrepeated = 0

    def add(self, scores: Scores) -> None:
        if np.isnan(scores.t).any():
            raise AnalysisError("a t statistic is undefined: the sample values are too large")
        size = np.abs(scores.t[0])
        self._tests += size.size
        for samples in scores.samples:
            np.maximum.at(self._envelope, (samples - self._window.start) // self._step, size)
        peaks = np.flatnonzero(size > self._limits.peak)
        agreement = scores.t[1:, peaks] * np.sign(scores.t[0, peaks])
        leaking = peaks[agreement.min(axis=0) > self._limits.repeat]
        self._leaking += leaking.size
        self._unrepeated += peaks.size - leaking.size
        if leaking.size:
            leaking = leaking[np.argsort(-size[leaking], kind="stable")]
            self._group(scores, leaking)

    def _group(self, scores: Scores, leaking: Indices) -> None:
        """Merge tests, strongest first, into one leak for each site or tuple of sites."""
        samples = scores.samples[:, leaking]
        places = samples
        if self._sites:
            places = np.array([self._sites.numbers(row) for row in samples], np.int64)
        keys = np.ravel_multi_index(
            tuple(places - places.min()), (np.ptp(places) + 1,) * len(places)
        )
        _, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
        # Without sites, or for tuples, there may be millions of groups.
        bounded = self._sites is None or self._width > 1
        for group in np.argsort(firsts)[: MAX_LEAKS if bounded else None]:
            first = firsts[group]
            key = tuple(places[:, first].tolist())
            t = float(abs(scores.t[0, leaking[first]]))
            leak = Leak(t, self._order, tuple(samples[:, first].tolist()), int(repeats[group]))
            if known := self._strongest.get(key):
                best = leak if leak.t > known.t else known
                leak = replace(best, repeats=known.repeats + leak.repeats)
            self._strongest[key] = leak
        if bounded:
            self._strongest = dict(self._ranked())

    def _ranked(self) -> list[tuple[tuple[int, ...], Leak]]:
        ranked = sorted(self._strongest.items(), key=lambda item: (-item[1].t, item[1].samples))
        return ranked[:MAX_LEAKS]

    def leaks(self) -> list[Leak]:
        sites = self._sites
        return [
            replace(leak, sources=tuple(Source.of(sites.site(n)) for n in key)) if sites else leak
            for key, leak in self._ranked()
        ]

    def curve(self) -> Curve:
        return Curve(
            order=self._order,
            multivariate=self._width > 1,
            tests=self._tests,
            leaking=self._leaking,
            unrepeated=self._unrepeated,
            step=self._step,
            envelope=self._envelope,
        )
