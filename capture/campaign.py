"""Runs an experiment on the emulated board, with every trace pinned to one reference run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from threading import get_ident
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hushsign.capture.batches import pieces
from hushsign.capture.build import build_fitting_firmware
from hushsign.capture.direct_nonces import locate_shares, rng_output, split_shares
from hushsign.capture.emulator.board import emulate, snapshot_operation
from hushsign.capture.emulator.records import Snapshot
from hushsign.capture.experiment import Experiment
from hushsign.capture.leakage import RNG, Component, Inputs, PowerSums, Reference, Replay, windows
from hushsign.capture.operations.fields import Bytes
from hushsign.capture.parallel import counted, in_order, progress, worker_count
from hushsign.capture.store import CHUNK_SAMPLES, Tile
from hushsign.errors import HushsignError
from hushsign.sites import Numbers, SiteTable

INPUT, OUTPUT = "target_input", "target_output"
_TILE_SAMPLES = 1 << 26
_SAMPLES_IN_FLIGHT = 1 << 29


class ReplayCampaign(ABC):
    """Traces that are computed on demand, and the same every time."""

    replay: Replay
    reference: Reference
    pinned = False

    def __init__(self, labels: NDArray[np.uint8], block: int, workers: int | None) -> None:
        self.labels, self._block, self._workers = labels, block, worker_count(workers)

    @abstractmethod
    def inputs(self, traces: range) -> Inputs:
        """The inputs of `traces`, which lie within one block."""

    def tiles(self, window: range, noise: float = 0.0, first_trace: int = 0) -> Iterator[Tile]:
        """The samples in `window`, with Gaussian noise of standard deviation `noise`.

        They start with the block that holds `first_trace`.
        """
        width = max(CHUNK_SAMPLES, _TILE_SAMPLES // self._block)
        spans = [window[first : first + width] for first in range(0, len(window), width)]
        blocks = pieces(range(self.labels.size), self._block)
        places = [(block, span) for block in blocks if block.stop > first_trace for span in spans]
        return self._tiles_at(places, window.start, noise)

    def _tiles_at(
        self, places: Sequence[tuple[range, range]], origin: int, noise: float
    ) -> Iterator[Tile]:
        tile_samples = self._block * max((len(span) for _, span in places), default=1)
        workers = min(self._workers, _SAMPLES_IN_FLIGHT // tile_samples)
        return in_order(partial(self.tile, origin, noise), places, workers)

    def tile(self, origin: int, noise: float, place: tuple[range, range]) -> Tile:
        """The traces and samples of `place`, in a window that starts at sample `origin`."""
        traces, span = place
        values = self.replay.traces(
            self.reference,
            self.inputs(traces),
            first_trace=traces.start,
            pinned=self.pinned,
            window=span,
            noise=noise,
        )
        return Tile(traces.start, span.start - origin, values)

    def batches(self, window: range) -> Iterator[NDArray[np.int16]]:
        """Whole rows of `window`, which is at most CHUNK_SAMPLES wide."""
        return (tile.values for tile in self.tiles(window))

    def power_sums(
        self, groups: NDArray[np.uint8], powers: int, window: range
    ) -> Iterator[NDArray[Any]]:
        """Exact sums by group, where a trace's group is its label plus twice its part."""
        parts = self._runs_by_part(groups >> 1)
        workers = min(self._workers, max(map(len, parts)))
        spans = windows(len(window), powers // 2, groups.size, workers + len(parts) - 1)
        with progress(groups.size * len(spans)) as bar:
            for span in spans:
                part_of_window = window[span.start : span.stop]
                totals = [self._add_up(runs, part_of_window, powers // 2, bar) for runs in parts]
                for first in range(0, len(span), CHUNK_SAMPLES):
                    part = slice(first, first + CHUNK_SAMPLES)
                    yield np.vstack(
                        [total.sums[part].transpose(1, 2, 0).copy() for total in totals]
                    )
                del totals  # before the next span's are allocated

    def _runs_by_part(self, parts: NDArray[Any]) -> list[list[range]]:
        """Cut the blocks of traces wherever the part changes."""
        cuts = set(range(0, parts.size, self._block))
        starts = sorted(cuts.union((np.flatnonzero(np.diff(parts)) + 1).tolist()))
        runs: list[list[range]] = [[] for _ in range(parts.max() + 1)]
        for start, stop in zip(starts, [*starts[1:], parts.size], strict=True):
            runs[parts[start]].append(range(start, stop))
        return runs

    def _add_up(self, runs: list[range], window: range, order: int, bar: "tqdm[Any]") -> PowerSums:
        """Each thread adds into sums of its own. They are integers, so they merge exactly."""
        by_thread: dict[int, PowerSums] = {}

        def add(run: range) -> None:
            if get_ident() not in by_thread:
                by_thread[get_ident()] = PowerSums.zeros(window, order, self.labels.size)
            self.add(by_thread[get_ident()], run)

        with ThreadPoolExecutor(self._workers) as pool:
            for run, _ in zip(runs, pool.map(add, runs), strict=True):
                bar.update(len(run))
        total, *others = by_thread.values()
        for other in others:
            total.merge(other)
        return total

    def add(self, sums: PowerSums, run: range) -> None:
        """Add the traces of `run`, which lie within one block."""
        labels = self.labels[run.start : run.stop]
        self.replay.accumulate(
            sums, self.reference, self.inputs(run), labels, run.start, pinned=self.pinned
        )


class EmulatedCampaign(ReplayCampaign):
    """The traces of an experiment."""

    pinned = True

    def __init__(self, experiment: Experiment, workers: int | None = None) -> None:
        super().__init__(experiment.labels, experiment.block, workers)
        self.experiment = experiment
        operation, data = experiment.operation, experiment.reference_input()
        self.firmware = build_fitting_firmware(experiment.config)
        snapshot, self._into_y = self._start(data)
        shares = experiment.config.shares
        self.replay = Replay(snapshot, seed=experiment.seed, shares=shares)
        output_bytes = sum(field.size(shares) for field in operation.outputs)
        self.reference = self.replay.record(self.place(data), outputs={OUTPUT: output_bytes})
        output = bytes(self.reference.outputs[OUTPUT])
        if not operation.is_correct(experiment.config, data.tobytes(), output):
            raise HushsignError(f"{operation.name} gives a wrong result on {experiment.config}")
        self.replay.check_against_board(self.place(data))
        self.samples = len(self.reference.samples)
        self.sites = site_table(self.replay, self.reference)

    @cached_property
    def default_window(self) -> range:
        """The whole trace, unless the operation stands for a part of its routine."""
        everything, focus = range(self.samples), self.experiment.operation.focus
        if focus is None:
            return everything
        numbers, firsts = np.unique(self.sites.numbers(np.arange(self.samples)), return_index=True)
        first = int(firsts[[focus.starts(self.sites.site(n)) for n in numbers.tolist()]].min())
        return everything[max(0, first - focus.before) : first + focus.after]

    def inputs(self, traces: range) -> Inputs:
        return self.place(self.experiment.inputs(traces))

    def place(self, data: Bytes, into_y: NDArray[np.bool_] | None = None) -> Inputs:
        """Encoded inputs as a replay takes them, by default for the reference's control flow."""
        sent, shares = split_shares(self.experiment.operation.inputs, data)
        if not shares:
            return {INPUT: sent}
        return {INPUT: sent, RNG: rng_output(self._into_y if into_y is None else into_y, shares)}

    def place_unpinned(self, data: Bytes) -> Inputs:
        """The same for one input with a control flow of its own."""
        return self.place(data, self._start(data)[1] if self._into_y.size else None)

    def _start(self, data: Bytes) -> tuple[Snapshot, NDArray[np.bool_]]:
        """The operation at its entry, and which bytes of the RNG it will take as shares of y."""
        experiment = self.experiment
        sent, shares = split_shares(experiment.operation.inputs, data)
        with emulate(self.firmware, seed=experiment.seed) as device:
            device.select_entropy(experiment.entropy)
            snapshot = snapshot_operation(device, experiment.operation.routine, sent.tobytes())
            rng = np.random.default_rng(experiment.seed)
            return snapshot, locate_shares(device.board.machine, shares, rng)


@dataclass(frozen=True)
class NoisyTraces:
    """A campaign's traces with Gaussian noise, which its exact sums cannot hold."""

    campaign: EmulatedCampaign
    noise: float
    bar: "tqdm[Any]"
    """Counts samples."""

    @property
    def labels(self) -> NDArray[np.uint8]:
        return self.campaign.labels

    @property
    def samples(self) -> int:
        return self.campaign.samples

    @property
    def sites(self) -> SiteTable:
        return self.campaign.sites

    def batches(self, window: range) -> Iterator[NDArray[np.int16]]:
        values = (tile.values for tile in self.campaign.tiles(window, self.noise))
        return counted(values, self.labels.size * len(window), self.bar)


def site_table(replay: Replay, reference: Reference) -> SiteTable:
    def numbers(samples: Numbers) -> Numbers:
        addresses = reference.samples.addresses(samples).astype(np.int64)
        return np.asarray(addresses * len(Component) + reference.samples.components[samples])

    def instruction(address: int) -> tuple[str, str, str, int]:
        site = replay.site(address)
        return site.instruction, site.function, site.file, site.line

    return SiteTable([component.label for component in sorted(Component)], numbers, instruction)
