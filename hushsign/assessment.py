"""Tests an operation, or recorded traces, for leakage.

>>> report = tvla("sec-and", Config(shares=3), traces=20_000)
>>> report.leak_found
False
"""

import tempfile
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from hushsign.analysis.tvla.assess import assess, check_order
from hushsign.analysis.tvla.report import Check, Report
from hushsign.analysis.tvla.threshold import threshold
from hushsign.campaign_setup import CaptureOptions, gaps_of, metadata_of, plan_experiment, title_of
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.checks import timing_violations, wrong_openings
from hushsign.capture.cluster import emulated_campaign, open_cluster
from hushsign.capture.config import Config
from hushsign.capture.errors import InputError
from hushsign.capture.operations.catalog import WHOLE, operation_names
from hushsign.capture.trace_files import open_recording
from hushsign.capturing import capture_experiment
from hushsign.recorded import assess_recording, describe_setup

UNPINNED_RUNS = 4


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
    experiment = plan_experiment(source, config or Config(), options)
    threshold(1, (experiment.traces // 2, -(-experiment.traces // 2)))  # refuses too few at once
    if options.get("hardware") or options.get("noise"):
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "traces.zarr")
            capture_experiment(experiment, store, window, {}, options)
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
            title=title_of(campaign),
            not_covered=list(gaps_of(experiment, hardware=False)),
        )
    setup = describe_setup(metadata_of(campaign, range(campaign.samples), options))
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
