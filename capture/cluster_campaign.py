"""An emulated campaign whose traces are computed on a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from threading import Lock
from typing import Any

from tqdm import tqdm

from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.cluster import Cluster
from hushsign.capture.experiment import Experiment
from hushsign.capture.leakage import PowerSums
from hushsign.capture.store import Tile
from hushsign.errors import HushsignError

# Enough to even out slow workers and to lose little with a dead one, yet few sums to send back.
_TASKS_PER_THREAD = 4
# The sums that the client holds at once, besides its totals: one arriving, one being added.
_SUMS_IN_TRANSIT = 2


class ClusterCampaign(EmulatedCampaign):
    """Each worker builds the firmware for itself, and must arrive at the client's."""

    def __init__(self, experiment: Experiment, cluster: Cluster) -> None:
        super().__init__(experiment, _SUMS_IN_TRANSIT)
        self._cluster = cluster
        # A copy, without the labels and oracles that the experiment has cached.
        self._recipe = (replace(experiment), self.firmware.hex.read_bytes())

    def _tiles_at(
        self, places: Sequence[tuple[range, range]], origin: int, noise: float
    ) -> Iterator[Tile]:
        return self._cluster.map(partial(_tile, *self._recipe, origin, noise), places)

    def _add_up(self, runs: list[range], window: range, order: int, bar: "tqdm[Any]") -> PowerSums:
        tasks = min(len(runs), _TASKS_PER_THREAD * self._cluster.threads)
        total = PowerSums.zeros(window, order, self.labels.size)
        work = partial(_sums, *self._recipe, window, order)
        for sums in self._cluster.map(work, (runs[task::tasks] for task in range(tasks))):
            total.merge(sums)
            bar.update(int(sums.counts.sum()))
        return total


def emulated_campaign(
    experiment: Experiment, workers: int | None, cluster: Cluster | None
) -> EmulatedCampaign:
    if cluster:
        return ClusterCampaign(experiment, cluster)
    return EmulatedCampaign(experiment, workers)


_building = Lock()
_built = lru_cache(maxsize=2)(EmulatedCampaign)


def _on_worker(experiment: Experiment, image: bytes) -> EmulatedCampaign:
    with _building:
        campaign = _built(experiment)
    if campaign.firmware.hex.read_bytes() != image:
        raise HushsignError("a worker built other firmware: its sources or its compiler differ")
    return campaign


def _tile(
    experiment: Experiment, image: bytes, origin: int, noise: float, place: tuple[range, range]
) -> Tile:
    return _on_worker(experiment, image).tile(origin, noise, place)


def _sums(
    experiment: Experiment, image: bytes, window: range, order: int, runs: list[range]
) -> PowerSums:
    campaign = _on_worker(experiment, image)
    sums = PowerSums.zeros(window, order, experiment.traces)
    for run in runs:
        campaign.add(sums, run)
    return sums
