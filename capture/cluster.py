"""Runs work on the workers of a Dask scheduler."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

from tqdm import tqdm

from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.errors import InputError
from hushsign.capture.experiment import Experiment
from hushsign.capture.leakage import PowerSums
from hushsign.capture.parallel import Done, Item
from hushsign.capture.store import Tile
from hushsign.errors import HushsignError

RELEASE = version("hushsign")
WAIT_SECONDS = 15
# Enough to even out slow workers and to lose little with a dead one, yet few sums to send back.
_TASKS_PER_THREAD = 4
# The sums that the client holds at once, besides its totals: one arriving, one being added.
_SUMS_IN_TRANSIT = 2


class Cluster:
    """Dask repeats whatever a lost worker had, so all work must give the same result twice."""

    def __init__(self, client: Any) -> None:
        self._client = client

    @property
    def threads(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def require_file(self, path: Path) -> None:
        for worker, found in self._client.run(path.exists, on_error="return").items():
            if found is False:
                raise InputError(f"the worker {worker} cannot see {path}; use a shared folder")

    def map(self, work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
        """Yield the results in order. Each stays on its worker until it is needed."""
        pending, ahead = deque[Any](), 2 * self.threads
        for item in items:
            pending.append(self._client.submit(work, item, pure=False))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def open_cluster(address: str | None) -> Iterator[Cluster | None]:
    """Connect to the scheduler at `address`, if there is one."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask; run: pip install 'hushsign[cluster]'") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty; expected tcp://HOST:PORT")
    try:
        client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HushsignError(f"cannot reach the scheduler {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise HushsignError(f"the scheduler {address} has no workers") from None
        _require_same_release(client)
        try:
            yield Cluster(client)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise HushsignError(f"the cluster at {address} gave up: {error}") from error


def _require_same_release(client: Any) -> None:
    for worker, theirs in client.run(version, "hushsign", on_error="return").items():
        # A worker that has just died is no obstacle.
        if theirs != RELEASE and not isinstance(theirs, OSError):
            found = f"hushsign {theirs}" if isinstance(theirs, str) else "no hushsign"
            raise HushsignError(f"the worker {worker} has {found}; install {RELEASE} there")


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
