"""Measures how well one coefficient of a share shows in traces of the NTT.

>>> in_order, shuffled = (ntt_snr(Config(profile=name)) for name in ("masked", "hardened"))
>>> in_order.snr / shuffled.snr
"""

from dataclasses import dataclass, field

import numpy as np

from hushsign.analysis.snr import snr, snr_from_sums
from hushsign.analysis.traces import Floats
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.config import Config
from hushsign.capture.errors import InputError
from hushsign.capture.experiment import Experiment, check_plan
from hushsign.capture.leakage.noise import check_noise
from hushsign.capture.operations.fields import Bytes
from hushsign.capture.parameters import N
from hushsign.sites import Site

TRACES, NOISE = 200_000, 2.0
_MIN_TRACES = 100
# Two values far apart in weight, so that even the shuffled signal stands above sampling error.
_VALUES = np.array([0, (1 << 22) - 1], np.int32)


@dataclass(frozen=True)
class Peak:
    """The sample that tells most about the coefficient."""

    snr: float
    sample: int
    samples: int
    site: Site
    traces: int
    curve: Floats = field(repr=False, compare=False)
    """The SNR of every sample, in the campaign that found this one."""

    @property
    def error(self) -> float:
        """The standard error of `snr`, for two classes."""
        return float(np.sqrt((4 * self.snr + 2 * self.snr**2 + 2 / self.traces) / self.traces))


class _ChosenCoefficient(Experiment):
    """The label chooses the last coefficient of share 0. All else is uniform."""

    def inputs(self, traces: range, *, pinned: bool = True) -> Bytes:
        data = super().inputs(traces, pinned=pinned)
        data.view("<i4")[:, N - 1] = _VALUES[self.labels[traces.start : traces.stop]]
        return data


def ntt_snr(
    config: Config | None = None,
    *,
    traces: int = TRACES,
    noise: float = NOISE,
    seed: int = 0,
    workers: int | None = None,
) -> Peak:
    """The peak SNR over the whole transform, with Gaussian `noise` in bits.

    One campaign finds the peak and a second measures it, since the largest of many estimates
    overstates its own SNR.
    """
    check_plan(traces, seed)
    check_noise(noise)
    if traces < _MIN_TRACES or not noise:
        raise InputError(f"an SNR needs at least {_MIN_TRACES} traces and noise above zero")
    search, measure = (
        EmulatedCampaign(
            _ChosenCoefficient("ntt", traces, "random", config or Config(), seed=each), workers
        )
        for each in (seed, seed ^ 1)
    )
    sums = np.concatenate(list(search.power_sums(search.labels, 2, range(search.samples))), axis=2)
    curve = snr_from_sums(np.bincount(search.labels), sums, noise)
    sample = int(curve.argmax())
    tiles = measure.tiles(range(sample, sample + 1), noise)
    (value,) = snr((tile.values for tile in tiles), measure.labels)
    (number,) = measure.sites.numbers(np.array([sample])).tolist()
    return Peak(float(value), sample, measure.samples, measure.sites.site(number), traces, curve)
