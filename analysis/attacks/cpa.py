"""Correlation power analysis of the plain signer's c s.

The signer multiplies by two polynomials at once, as s + 2^10 s', so after the inverse NTT a
register holds c s + 2^10 c s', one coefficient at a time. Its weight follows the signs of both
products. That gives a first guess by linear correlation; then each coefficient in turn becomes
the value whose predicted weights correlate best with the traces.
"""

import numpy as np

from hushsign.analysis.attacks.data import Array, Batch, Challenges, N, Scheme, weight
from hushsign.analysis.attacks.points import find_points

_PAIR_FACTOR = 1 << 10
_MAX_SWEEPS = 8


class Cpa:
    """`pair` holds the two polynomials that the profiling key multiplies together."""

    def __init__(self, scheme: Scheme, profiling: Batch, pair: Array) -> None:
        self.scheme = scheme
        both = _product(profiling.data["challenge"], pair[0] + _PAIR_FACTOR * pair[1])
        self.points = find_points(profiling.traces, weight(both))
        self.points.require_all("coefficients of c s")
        self.samples = self.points.samples

    def begin(self) -> "_Leakages":
        return _Leakages(self)


class _Leakages:
    def __init__(self, attack: Cpa) -> None:
        self._attack = attack
        self._challenges: list[Array] = []
        self._weights: list[Array] = []

    def add(self, batch: Batch) -> None:
        self._challenges.append(batch.data["challenge"])
        self._weights.append(self._attack.points.estimate(batch.traces))

    def solve(self) -> Array:
        challenges, measured = np.vstack(self._challenges), np.vstack(self._weights)
        values = self._attack.scheme.values
        both = np.zeros(measured.shape, np.int32)
        high = _fit(challenges, measured, both, values, _PAIR_FACTOR)
        low = _fit(challenges, measured, both, values, 1)
        # The low half was noise to the first fit of the high half.
        _improve(high, challenges, measured, both, values, _PAIR_FACTOR)
        _improve(low, challenges, measured, both, values, 1)
        return np.stack([low, high])


def _product(challenges: Array, s: Array) -> Array:
    return np.asarray(np.rint(Challenges(challenges).times(s)), np.int32)


def _fit(challenges: Array, measured: Array, both: Array, values: Array, factor: int) -> Array:
    """Guess the polynomial that enters `both` times `factor`, and add its product to `both`."""
    unexplained = measured - weight(both)
    score = -Challenges(challenges).transposed(unexplained - unexplained.mean())
    # Every value is equally common, so the scores' ranks give the values.
    guess: Array = values[score.argsort().argsort() * values.size // N]
    both += factor * _product(challenges, guess)
    _improve(guess, challenges, measured, both, values, factor)
    return guess


def _improve(
    guess: Array, challenges: Array, measured: Array, both: Array, values: Array, factor: int
) -> None:
    """Update `guess` and `both` until no single coefficient can raise the correlation."""
    rows, powers = np.nonzero(challenges)
    steps = factor * challenges[rows, powers].astype(np.int32)
    products, leakages = both.reshape(-1), measured.reshape(-1)
    for _ in range(_MAX_SWEEPS):
        before = guess.copy()
        for index in range(N):
            places = rows * N + (powers + index) % N
            signed = np.where(powers + index < N, steps, -steps)
            changes = (values - guess[index]).astype(np.int32)
            candidates = products[places] + changes[:, None] * signed
            best = _correlations(weight(candidates), leakages[places]).argmax()
            guess[index], products[places] = values[best], candidates[best]
        if np.array_equal(guess, before):
            return


def _correlations(predictions: Array, leakage: Array) -> Array:
    """Pearson's correlation of each row with `leakage`, times one positive constant."""
    centred = predictions - predictions.mean(axis=1, keepdims=True, dtype=np.float32)
    return np.asarray(centred @ leakage / np.sqrt(np.einsum("ij,ij->i", centred, centred) + 1))
