"""Higher-order correlation analysis of the masked signer's c s, which is on byte shares of -s.

Each share is laid out as words of four neighbouring bytes of s and of -s, and the words that the
challenge selects are added up. The centred product of one such word's leakage in every share has
a mean that is a sum of one term for each of its four coefficients. The attack measures that mean
for all 256 words, and finds the s whose predictions fit best, by Viterbi's algorithm.

The table of words barely tells 3 from -3. The first addition of each part does, because it adds a
constant; the challenge says which word it took.
"""

import copy
import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np

from hushsign.analysis.attacks.data import Array, Batch, N, Scheme, weight
from hushsign.analysis.attacks.points import find_points
from hushsign.analysis.errors import AnalysisError

_BYTES = np.arange(256)
_WORD = 4
_RUN_IN = 32


@dataclass(frozen=True)
class _Probe:
    """Words of one share whose weight is the sum of `weights[byte]`.

    They are all the words of the table or, for a `term` of the challenge, the 64 that it selects.
    """

    share: int
    weights: Array
    term: int | None
    columns: slice


class HigherOrderCpa:
    """Multiplies the leakage of `order` shares; with fewer than all of them it must fail."""

    def __init__(self, scheme: Scheme, profiling: Batch, order: int | None = None) -> None:
        self.scheme, shares = scheme, profiling.data["shares"]
        order = shares.shape[1] if order is None else order
        if not 1 <= order <= shares.shape[1]:
            raise AnalysisError(f"the order must be 1 to {shares.shape[1]}, not {order}")
        self._probes: list[_Probe] = []
        self.combinations = [*self._of_table(order), *self._of_first_terms(order)]
        terms = _term_places(profiling.data["challenge"])
        values = [_word_weights(probe, shares[:, probe.share], terms) for probe in self._probes]
        self.points = find_points(profiling.traces, np.hstack(values))
        self.samples = self.points.samples

    def begin(self) -> "Moments":
        return Moments(self)

    def _probe(self, share: int, function: Array, term: int | None = None) -> _Probe:
        first = self._probes[-1].columns.stop if self._probes else 0
        columns = slice(first, first + (N if term is None else N // _WORD))
        self._probes.append(_Probe(share, weight(function % 256), term, columns))
        return self._probes[-1]

    def _of_table(self, order: int) -> list[list[_Probe]]:
        """A word, its negation, and the distance between them."""
        functions = (_BYTES, -_BYTES, _BYTES ^ -_BYTES)
        firsts = [self._probe(0, function) for function in functions]
        rests = [[self._probe(i, function) for i in range(1, order)] for function in functions]
        return [[first, *rest] for first in firsts for rest in rests[: None if order > 1 else 1]]

    def _of_first_terms(self, order: int) -> list[list[_Probe]]:
        """The word loaded, the sum, and its distance from the constant that share 0 starts at."""
        tau, found = self.scheme.tau, []
        part_terms = -(-tau // self.scheme.parts)
        for term in range(0, tau, part_terms):
            start = min(part_terms, tau - term) * self.scheme.eta
            rest = [self._probe(i, _BYTES, term) for i in range(1, order)]
            functions = (_BYTES, start + _BYTES, (start + _BYTES) ^ start)
            found += [[self._probe(0, function, term), *rest] for function in functions]
        return found


class Moments:
    """For each combination of probes: sums of centred products, by place in the ring of s, -s."""

    def __init__(self, attack: HigherOrderCpa) -> None:
        self._attack, count = attack, len(attack.combinations)
        self._sums, self._counts = np.zeros((2, count, 2 * N))
        self._squares = np.zeros(count)
        self._means = np.array([_byte_means(probes) for probes in attack.combinations])

    def add(self, batch: Batch) -> None:
        points = self._attack.points
        estimates, terms = points.estimate(batch.traces), _term_places(batch.data["challenge"])
        for row, probes in enumerate(self._attack.combinations):
            found = np.all([points.found[probe.columns] for probe in probes], axis=0)
            products = np.prod([estimates[:, probe.columns] for probe in probes], axis=0)
            self._squares[row] += np.square(products).sum()
            if probes[0].term is None:
                self._sums[row, :N] += products.sum(axis=0)
                self._counts[row, :N] += found * len(products)
            else:
                places = _places(probes[0], terms)[:, found].ravel()
                self._sums[row] += np.bincount(places, products[:, found].ravel(), 2 * N)
                self._counts[row] += np.bincount(places, minlength=2 * N)

    def solve(self) -> Array:
        values = self._attack.scheme.values
        windows = np.array(list(itertools.product(values, repeat=_WORD)))
        predicted = self._means[:, windows].sum(axis=2)
        precisions = (self._counts.sum(axis=1) / self._squares.clip(1))[:, None]
        costs = (precisions * self._counts).T @ predicted**2
        costs -= 2 * (precisions * self._sums).T @ predicted
        # The word 256 places on is the negation, whose window is at the mirrored index.
        digits = _cheapest_ring(costs[:N] + costs[N:, ::-1], values.size)
        return np.asarray(-values[digits][None])

    def extrapolate(self, s: Array, factor: float) -> Self:
        """A forecast for `factor` times the traces. It needs the true `s`, so it is no attack.

        Each mean's distance from its prediction shrinks by the square root of `factor`.
        """
        ring = np.r_[-s, s]
        expected = self._counts * sum(self._means[:, np.roll(ring, -i)] for i in range(_WORD))
        forecast = copy.copy(self)
        forecast._sums = expected + (self._sums - expected) / np.sqrt(factor)
        return forecast


def _term_places(challenges: Array) -> Array:
    """Where in the ring each term of each challenge starts to read."""
    rows, powers = np.nonzero(challenges)
    return np.asarray(N * (challenges[rows, powers] < 0) - powers).reshape(len(challenges), -1)


def _places(probe: _Probe, terms: Array) -> Array:
    if probe.term is None:
        return np.arange(N)[None]
    return np.asarray((terms[:, probe.term, None] + np.arange(0, N, _WORD)) % (2 * N))


def _word_weights(probe: _Probe, share: Array, terms: Array) -> Array:
    ring = probe.weights[np.hstack([share, -share])]
    words = np.sum([np.roll(ring, -i, axis=1) for i in range(_WORD)], axis=0, dtype=np.int8)
    return np.take_along_axis(words, _places(probe, terms), axis=1)


def _byte_means(probes: list[_Probe]) -> Array:
    """For each byte, the mean centred product over all its sharings: a cyclic convolution."""
    spectra = [np.fft.rfft(probe.weights - probe.weights.mean()) / 256 for probe in probes]
    return np.fft.irfft(np.prod(spectra, axis=0)) * 256


def _cheapest_ring(costs: Array, values: int) -> Array:
    """The digits whose windows cost least. Beyond either end they go on, mirrored."""
    chain = np.vstack([costs[-_RUN_IN:, ::-1], costs, costs[:_RUN_IN, ::-1]])
    states = values ** (_WORD - 1)
    best, choices = np.zeros(states), []
    for cost in chain:
        totals = (np.repeat(best, values) + cost).reshape(values, states)
        choices.append(totals.argmin(axis=0))
        best = totals.min(axis=0)
    state, digits = int(best.argmin()), []
    for choice in reversed(choices):
        digits.append(choice[state])
        state = (digits[-1] * states + state) // values
    return np.array(digits[::-1][_RUN_IN:-_RUN_IN])
