"""How large |t| must be to count as a leak."""

from dataclasses import dataclass
from math import floor, inf, sqrt

from scipy.special import ndtri

from hushsign.analysis.errors import AnalysisError

FALSE_ALARM_RATE = 1e-5
"""The chance that a whole report on leak-free traces has a peak over the threshold."""

POWER = 0.95


@dataclass(frozen=True)
class Threshold:
    """The limits for one campaign."""

    tests: int
    peak: float
    """|t| over all traces must exceed this."""
    repeat: float
    """And |t| in each independent set must exceed this, with the same sign."""
    alone: float
    """What `peak` would be for one set. Over it, that set differs whatever the other does."""
    effect: float
    """The difference between classes, in standard deviations, whose peak is seen at POWER."""


def threshold(tests: int, class_sizes: tuple[int, int]) -> Threshold:
    """Bonferroni's correction for `tests` tests, widened for small numbers of traces.

    Student's distribution is too thin for a few traces of discrete samples. The limit is set
    instead on the correlation r between sample and class, since r * sqrt(n - 1) has a tail close
    to or below the normal one however samples are distributed, when classes are equal in size.
    """
    z = float(-ndtri(FALSE_ALARM_RATE / (2 * tests)))
    zeros, ones = class_sizes
    smaller = min(class_sizes)
    # With fewer, only a correlation above 0.7 could cross the threshold.
    needed = floor(z * z) + 2
    if smaller < needed:
        raise AnalysisError(
            f"too few traces: this test needs at least {needed} in each class, "
            f"and the classes have {zeros:,} and {ones:,}"
        )
    peak, in_set = _t_limit(z, 2 * smaller), 2 * (smaller // 2)
    effect = (peak + float(ndtri(POWER))) * sqrt(1 / zeros + 1 / ones)
    return Threshold(tests, peak, _t_limit(z / 2, in_set), _t_limit(z, in_set), effect)


def _t_limit(z: float, traces: int) -> float:
    """The t at which r * sqrt(traces - 1) equals z, if r can be that large."""
    room = traces - 1 - z * z
    return z * sqrt(traces / room) if room > 0 else inf
