"""Runs rows of the leakage table, and gives what they found in JSON types."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import asdict, replace
from functools import partial
from multiprocessing import get_context
from signal import SIG_DFL, SIGINT, signal
from typing import Any

from hushsign.analysis.traces import ArrayTraces
from hushsign.analysis.tvla.assess import assess
from hushsign.analysis.tvla.report import Leak, Report
from hushsign.assessment import tvla
from hushsign.campaign_checks import check_constant_time, check_openings
from hushsign.capture.build import Builder
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.experiment import Experiment
from hushsign.capture.parallel import worker_count
from hushsign.capture.seed_draw import trace_seed_draw
from hushsign.errors import HushsignError
from hushsign.leakage_rows import DRAW_SEED, LEAK, LOWER_SNR, NO_LEAK, WRONG_OPENING, Row
from hushsign.shuffling import NOISE, ntt_snr

Result = dict[str, Any]
"""A row's `expected`, `outcome`, `detail` and `traces`, beside the fields of its report."""

_LEAKS_KEPT = 20
# Part of each row is serial, so two run at once. More would multiply the memory.
_PROCESSES = 2
# One position in 128 holds the coefficient, which should lower its SNR by 128^2 or more.
_LEAST_SNR_RATIO = 128**2 / 2


def run_rows(rows: Sequence[Row], seed: int, workers: int | None) -> Iterator[Result]:
    workers = worker_count(workers)
    processes = min(_PROCESSES, workers, len(rows))
    run = partial(run_row, seed=seed, workers=-(-workers // processes))
    if processes == 1:
        yield from map(run, rows)
        return
    # Ctrl-C ends the processes at once, where by default each would go on to its next row.
    with ProcessPoolExecutor(processes, get_context("spawn"), signal, (SIGINT, SIG_DFL)) as pool:
        try:
            yield from pool.map(run, rows)
        except BrokenProcessPool:
            raise HushsignError("a row was killed; if memory ran out, try --workers 1") from None


def run_row(row: Row, seed: int, workers: int) -> Result:
    """An error is an outcome of its own, which no row expects."""
    start = time.monotonic()
    result = {"expected": row.expected, "traces": row.traces, "seed": seed}
    result["sources"] = Builder().key
    test = {WRONG_OPENING: _test_openings, LOWER_SNR: _test_snr}.get(row.expected, _test_leakage)
    try:
        result |= test(row, seed, workers)
    except HushsignError as error:
        result |= {"outcome": "error", "detail": str(error)}
    return result | {"seconds": round(time.monotonic() - start, 1)}


def as_expected(result: Result) -> bool:
    return bool(result["outcome"] == result["expected"])


def _test_openings(row: Row, seed: int, workers: int) -> Result:
    experiment = Experiment(row.operation, row.traces, row.fixed, row.config, seed=seed)
    check = check_openings(EmulatedCampaign(experiment, workers), row.traces)
    return {"outcome": NO_LEAK if check.passed else WRONG_OPENING, "detail": check.detail}


def _test_snr(row: Row, seed: int, workers: int) -> Result:
    in_order, shuffled = (
        ntt_snr(config, traces=row.traces, seed=seed, workers=workers)
        for config in (replace(row.config, profile="masked"), row.config)
    )
    lower = in_order.snr >= _LEAST_SNR_RATIO * shuffled.snr
    return {
        "outcome": LOWER_SNR if lower else "high SNR",
        "detail": f"peak SNR {in_order.snr:.3g} in order, {shuffled.snr:.2g} shuffled",
        "noise": NOISE,
        "peaks": {
            name: {key: value for key, value in vars(peak).items() if key != "curve"}
            | {"error": peak.error, "site": asdict(peak.site)}
            for name, peak in (("masked", in_order), (row.config.profile, shuffled))
        },
    }


def _tvla_of_seed_draw(row: Row, seed: int) -> Report:
    experiment = Experiment("keygen", row.traces, row.fixed, row.config, row.entropy, seed)
    traces, sites, violations = trace_seed_draw(experiment)
    report = assess(ArrayTraces(traces, experiment.labels, sites), title=row.name)
    return replace(report, checks=(check_constant_time(violations),))


def _tvla(row: Row, seed: int, workers: int) -> Report:
    return tvla(
        row.operation,
        row.config,
        order=2 if row.pairs else 1,
        multivariate=row.pairs,
        traces=row.traces,
        fixed=row.fixed,
        entropy=row.entropy,
        seed=seed,
        workers=workers,
    )


def _test_leakage(row: Row, seed: int, workers: int) -> Result:
    drawn = row.operation == DRAW_SEED
    report = _tvla_of_seed_draw(row, seed) if drawn else _tvla(row, seed, workers)
    outcome, detail = _outcome(row, report)
    kept = replace(report, leaks=report.leaks[:_LEAKS_KEPT])
    return kept.to_dict() | {"outcome": outcome, "detail": detail}


def _outcome(row: Row, report: Report) -> tuple[str, str]:
    if report.leaks:
        strays = [leak for leak in report.leaks if not _is_intended(row, leak)]
        return ("other leak", str(strays[0])) if strays else (LEAK, str(report.leaks[0]))
    for check in report.checks:
        if not check.passed:
            return f"{check.name} failed", check.detail
    if report.doubt:
        return report.verdict, report.doubt
    return NO_LEAK, "; ".join(report.warnings)


def _is_intended(row: Row, leak: Leak) -> bool:
    """Two shares must hold at order 1, and a planted leak must be the only one."""
    if row.config.control == "share-overwrite":
        return leak.sources[0].file.endswith("share-overwrite.c")
    return not row.pairs or leak.order == 2
