"""Capture traces of an operation, and test operations or recorded traces for leakage.

>>> report = tvla("sec-and", Config(shares=3), traces=20_000)
>>> report.leak_found
False
"""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

from hushsign.analysis.report import Check, Report
from hushsign.analysis.threshold import threshold
from hushsign.analysis.tvla import assess, check_order, check_window
from hushsign.capture.campaign import EmulatedCampaign, progress
from hushsign.capture.checks import timing_violations, wrong_openings
from hushsign.capture.cluster import emulated_campaign, open_cluster
from hushsign.capture.config import Config
from hushsign.capture.errors import HushsignError, InputError
from hushsign.capture.experiment import Entropy, Experiment, Fixed
from hushsign.capture.hardware.campaign import ScopeCampaign, open_campaign
from hushsign.capture.operations import WHOLE, operation_names
from hushsign.capture.store import Tile, read_store
from hushsign.capture.store_writer import create_store, earlier_capture, fill_store, require_same
from hushsign.capture.trace_files import open_recording
from hushsign.recorded import assess_recording, describe_setup

GADGET_TRACES, WHOLE_TRACES = 10_000, 2_000
UNPINNED_RUNS = 4
_SCOPE_OPTIONS = ("trigger", "gain", "samples_per_cycle", "stream")


class CaptureOptions(TypedDict, total=False):
    """How to make traces. `Experiment` explains `fixed`."""

    traces: int
    """10,000 for a gadget, 2,000 for `sign` and `keygen`."""
    fixed: Fixed
    """Zero for a gadget, typical for `sign` and `keygen`."""
    entropy: Entropy
    seed: int
    workers: int
    """Threads for the emulator: one for each core. The result does not depend on it."""
    scheduler: str
    """The address of a Dask scheduler, whose workers replace the threads."""
    noise: float
    """The standard deviation, in bits, of Gaussian noise added to emulated samples."""
    hardware: bool
    """Measure a real board. The remaining options need this."""
    trigger: str
    """The routine of `sign` or `keygen` to record: load-key and expand-seed."""
    gain: float
    """In dB. By default, trial runs find one."""
    samples_per_cycle: int
    """1 or 4: as many as possible."""
    stream: bool
    """Record more than a buffer in one run, on a Pro or Husky."""


def capture_traces(
    operation: str,
    out: str | PathLike[str],
    config: Config | None = None,
    *,
    window: range | None = None,
    resume: bool = False,
    **options: Unpack[CaptureOptions],
) -> Mapping[str, Any]:
    """Write a fixed-against-random campaign to the new Zarr store `out`; return its metadata.

    With `resume`, complete the store if it exists, provided that nothing has changed.
    """
    experiment, path = _experiment(operation, config or Config(), options), Path(out)
    earlier = earlier_capture(path, resume=resume)
    if earlier:
        require_same(path, earlier, _request(experiment, options))
    try:
        _capture(experiment, path, window, earlier, options)
    except BaseException as error:
        with suppress(HushsignError, OSError):
            kept = f"{path} holds {read_store(path).labels.size:,} of {experiment.traces:,} traces"
            if not isinstance(error, InputError):
                error.add_note(f"{kept}; --resume continues it with the same options")
        raise
    return read_store(path).metadata


def _capture(
    experiment: Experiment,
    path: Path,
    window: range | None,
    earlier: Mapping[str, Any],
    options: CaptureOptions,
) -> None:
    """A resumed capture keeps its window and its gain, unless others are asked for."""
    if window is None and earlier:
        window = range(*earlier["window"])
    if not options.get("hardware"):
        with open_cluster(options.get("scheduler")) as cluster:
            emulated = emulated_campaign(experiment, options.get("workers"), cluster)
            window = emulated.default_window if window is None else window
            check_window(window, emulated.samples)
            _record(emulated, path, window, earlier, options)
        return
    trigger, per_cycle = options.get("trigger"), options.get("samples_per_cycle")
    with open_campaign(experiment, trigger, per_cycle, stream=bool(options.get("stream"))) as real:
        window = real.default_window if window is None else window
        # The trigger's length can vary a little between trials.
        check_window(window, max(real.samples, earlier["window"][1] if earlier else 0))
        real.set_gain(window, options.get("gain", earlier["scope"]["gain_db"] if earlier else None))
        _record(real, path, window, earlier, options)


def _record(
    campaign: EmulatedCampaign | ScopeCampaign,
    path: Path,
    window: range,
    earlier: Mapping[str, Any],
    options: CaptureOptions,
) -> None:
    experiment, metadata = campaign.experiment, _metadata(campaign, window, options)
    if isinstance(campaign, EmulatedCampaign):
        tiles = partial(campaign.tiles, window, options.get("noise", 0.0))
        sites, height = campaign.sites.starting_at(window.start), experiment.block
    else:
        tiles, sites, height = partial(campaign.tiles, window), None, campaign.tile_traces(window)
    if earlier:
        require_same(path, earlier, metadata)
    else:
        create_store(path, experiment.labels, len(window), height, metadata, sites)
    fill_store(path, lambda first: _with_progress(tiles(first), experiment.traces - first))


def tvla(
    source: str | PathLike[str],
    config: Config | None = None,
    *,
    order: int = 1,
    multivariate: bool = False,
    window: range | None = None,
    labels: str | Path | None = None,
    dataset: str | None = None,
    **options: Unpack[CaptureOptions],
) -> Report:
    """Test an operation, given by name, or the traces in a store or trace file.

    Each sample is tested at orders 1 to `order`; with `multivariate`, so is every combination of
    `order` samples. A noise-free emulated operation is also checked for constant time, and `sign`
    and `keygen` for what they open. For a file, `labels` names another file or an array in it,
    and `dataset` the array of traces.
    """
    check_order(order, multivariate)
    if not (isinstance(source, str) and source in operation_names(Config())):
        path = Path(source)
        _check_recorded(path, config, options)
        with (
            open_recording(path, labels, dataset) as recording,
            open_cluster(options.get("scheduler")) as cluster,
        ):
            return assess_recording(
                recording,
                path,
                order=order,
                multivariate=multivariate,
                window=window,
                first=options.get("traces"),
                workers=options.get("workers"),
                cluster=cluster,
            )
    if labels is not None or dataset is not None:
        raise InputError(f"{source} is an operation, so `labels` and `dataset` cannot apply")
    experiment = _experiment(source, config or Config(), options)
    threshold(1, (experiment.traces // 2, -(-experiment.traces // 2)))  # refuses too few at once
    if options.get("hardware") or options.get("noise"):
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "traces.zarr")
            _capture(experiment, store, window, {}, options)
            return tvla(store, order=order, multivariate=multivariate)
    with open_cluster(options.get("scheduler")) as cluster:
        campaign = emulated_campaign(experiment, options.get("workers"), cluster)
        checks = [check_constant_time(campaign)]
        if source in WHOLE and experiment.config.profile in ("hardened", "masked"):
            checks.append(check_openings(campaign, UNPINNED_RUNS))
        report = assess(
            campaign,
            order=order,
            multivariate=multivariate,
            window=campaign.default_window if window is None else window,
            title=_title(campaign),
            not_covered=list(_gaps(experiment, hardware=False)),
        )
    setup = describe_setup(_metadata(campaign, range(campaign.samples), options))
    return replace(report, checks=tuple(checks), setup=setup)


def check_constant_time(campaign: EmulatedCampaign) -> Check:
    violations = list(timing_violations(campaign))
    clean = "no secret or mask reaches a branch, an address or a variable-time instruction"
    if campaign.experiment.config.profile in ("hardened", "leveled"):
        clean += "; shuffle orders reach addresses only"
    return Check("constant time", not violations, "; ".join(violations[:3]) or clean)


def check_openings(campaign: EmulatedCampaign, runs: int) -> Check:
    wrong = next(wrong_openings(campaign, runs), None)
    return Check("openings", not wrong, wrong or f"{runs} unpinned runs open only what they may")


def _check_recorded(path: Path, config: Config | None, options: CaptureOptions) -> None:
    if not path.exists():
        known = ", ".join(operation_names(Config()))
        raise InputError(f"{path} is neither a file nor an operation; the operations are {known}")
    if ignored := [name for name in options if name not in ("traces", "workers", "scheduler")]:
        raise InputError(f"{path} is already recorded, so `{ignored[0]}` cannot apply")
    if config not in (None, Config()):
        raise InputError(f"{path} is already recorded, so no firmware option can apply")


def _experiment(operation: str, config: Config, options: CaptureOptions) -> Experiment:
    if unknown := options.keys() - CaptureOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    if options.get("hardware") and options.get("noise"):
        raise InputError("noise can be added to emulated traces only")
    if options.get("hardware") and "scheduler" in options:
        raise InputError("a scheduler cannot reach the scope: capture first, then test the store")
    if not options.get("hardware") and (given := options.keys() & _SCOPE_OPTIONS):
        raise InputError(f"`{min(given)}` applies only with --hardware")
    whole = operation in WHOLE
    return Experiment(
        operation,
        options.get("traces", WHOLE_TRACES if whole else GADGET_TRACES),
        options.get("fixed", "typical" if whole else "zero"),
        config,
        options.get("entropy", "registers"),
        options.get("seed", 0),
    )


def _title(campaign: EmulatedCampaign | ScopeCampaign) -> str:
    """Names the firmware that ran, which may be for a larger part than the one asked for."""
    where = "emulated" if isinstance(campaign, EmulatedCampaign) else "measured"
    return f"{replace(campaign.experiment, config=campaign.firmware.config)} ({where})"


def _request(experiment: Experiment, options: CaptureOptions) -> dict[str, Any]:
    """The settings that are known before anything is built or flashed."""
    config = asdict(experiment.config)
    return {
        "operation": experiment.name,
        "traces": experiment.traces,
        "fixed": experiment.fixed,
        "entropy": experiment.entropy,
        "seed": experiment.seed,
        "noise": options.get("noise", 0.0),
        "hardware": bool(options.get("hardware")),
        "config": {name: config[name] for name in ("set", "shares", "profile", "control", "nonce")},
    }


def _metadata(
    campaign: EmulatedCampaign | ScopeCampaign, window: range, options: CaptureOptions
) -> dict[str, Any]:
    experiment, firmware = campaign.experiment, campaign.firmware
    gaps = list(_gaps(experiment, hardware=isinstance(campaign, ScopeCampaign)))
    if len(window) < campaign.samples:
        gaps.append(f"{campaign.samples - len(window):,} samples that were not captured")
    metadata: dict[str, Any] = _request(experiment, options) | {
        "title": _title(campaign),
        "window": [window.start, window.stop],
        "config": asdict(firmware.config),
        "build_id": firmware.build_id,
        "firmware_sha256": hashlib.sha256(firmware.hex.read_bytes()).hexdigest(),
        "not_covered": gaps,
    }
    if isinstance(campaign, ScopeCampaign):
        metadata["title"] += f"; {campaign.covers(window)}"
        metadata["not_covered"] = [*campaign.gaps(window), *gaps]
        metadata["trigger"] = campaign.trigger.name if campaign.trigger else None
        metadata["scope"] = campaign.scope.settings()
    return metadata


def _gaps(experiment: Experiment, *, hardware: bool) -> Iterator[str]:
    if not hardware:
        yield "effects outside the leakage model, such as glitches and coupling on silicon"
    yield "other fixed values"
    if experiment.config.profile == "hardened":
        yield "shuffling can hide a flaw in the masking that --profile masked would show"
    if experiment.name in WHOLE:
        yield "drawing the seed or rnd from the RNG: the leakage table has rows for that"


def _with_progress(tiles: Iterable[Tile], traces: int) -> Iterator[Tile]:
    with progress(traces) as bar:
        for tile in tiles:
            bar.update(len(tile.values) * (tile.first_sample == 0))
            yield tile
