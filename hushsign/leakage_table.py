"""The leakage tests that back the masked profile's claims, each with the outcome it must have."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import groupby, product

from tabulate import tabulate

from hushsign.analysis.errors import AnalysisError
from hushsign.analysis.report import Leak, Report
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.config import SETS, Config
from hushsign.capture.errors import HushsignError, InputError
from hushsign.capture.experiment import FIXED_VALUES, Entropy, Experiment, Fixed
from hushsign.capture.operations import WHOLE, operation_names
from hushsign.lab import check_openings, tvla

LEAK, NO_LEAK, WRONG_OPENING = "leak", "no leak", "wrong opening"
_GADGET_TRACES, _WHOLE_TRACES, _CONTROL_TRACES = 100_000, 2_000, 200
_MINIMAL = ("sec-and", "sec-and-self", "adder", "chi", "refresh")
# ML-DSA-44 has the other gamma2, eta and width of c*s, and so runs other code in these.
_BY_SET = ("a2b-small", "b2a-small", "sparse-multiply", "sec-sample-eta", "sec-decompose")
_SECTIONS = {
    "gadget": "Gadgets, order 1",
    "whole": "Whole operations, order 1",
    "pairs": "All sample pairs of the minimal gadgets",
    "control": "Controls that must fire",
    "random": "Random against random",
}
_QUICK_TRACES = 1000
_QUICK = (
    "gadget/*/d2/zero",
    "gadget/sec-and/d3/zero",
    "pairs/sec-and/d?/zero",
    "control/sec-and/*",
    "random/sec-and/*",
)


@dataclass(frozen=True)
class Row:
    name: str
    operation: str
    config: Config
    traces: int
    expected: str
    fixed: Fixed = "typical"
    entropy: Entropy = "registers"
    pairs: bool = False


@dataclass(frozen=True)
class Result:
    row: Row
    outcome: str
    detail: str
    seconds: float
    report: Report | None = None

    @property
    def as_expected(self) -> bool:
        return self.outcome == self.row.expected


def rows() -> Iterator[Row]:
    """Named SECTION/OPERATION/..., section by section."""
    gadgets = [name for name in operation_names(Config()) if name not in (*WHOLE, "chi")]
    variants = [(name, name, 65) for name in gadgets] + [(f"{n}-44", n, 44) for n in _BY_SET]
    whole = [(f"{name}-{size}", name, Config(size)) for name, size in product(WHOLE, SETS)]

    for (label, name, size), d, fixed in product(variants, (2, 3), FIXED_VALUES):
        config = Config(size, d)
        yield Row(f"gadget/{label}/d{d}/{fixed}", name, config, _GADGET_TRACES, NO_LEAK, fixed)

    for label, name, config in whole:
        row = Row(f"whole/{label}/registers", name, config, _WHOLE_TRACES, NO_LEAK)
        yield row
        if config == Config():
            yield replace(row, name=f"whole/{label}/callback", entropy="callback")

    for name, d, fixed in product(_MINIMAL, (2, 3), FIXED_VALUES):
        expected = LEAK if d == 2 else NO_LEAK
        row = Row(f"pairs/{name}/d{d}/{fixed}", name, Config(shares=d), _GADGET_TRACES, expected)
        yield replace(row, fixed=fixed, pairs=True)

    for name in gadgets:
        config = Config(control="no-masks")
        yield Row(f"control/{name}/no-masks", name, config, _CONTROL_TRACES, LEAK, "zero")
    for label, name, config in whole:
        for weakness, weak in (
            ("no-masks", replace(config, control="no-masks")),
            ("plain", replace(config, profile="plain")),
        ):
            yield Row(f"control/{label}/{weakness}", name, weak, _CONTROL_TRACES, LEAK)
    for control, traces, expected in (
        ("share-overwrite", _WHOLE_TRACES, LEAK),
        ("early-z", 1, WRONG_OPENING),
    ):
        yield Row(f"control/sign-65/{control}", "sign", Config(control=control), traces, expected)

    for name in gadgets:
        yield Row(f"random/{name}/d2", name, Config(), _GADGET_TRACES, NO_LEAK, "random")
    for name in _MINIMAL:
        row = Row(f"random/{name}/d2-pairs", name, Config(), _GADGET_TRACES, NO_LEAK, "random")
        yield replace(row, pairs=True)
    for label, name, config in whole:
        yield Row(f"random/{label}/d2", name, config, _WHOLE_TRACES, NO_LEAK, "random")


def select(
    patterns: Sequence[str] = (), *, quick: bool = False, max_traces: int | None = None
) -> list[Row]:
    """The rows whose names match one of the shell-style `patterns`; all if there are none."""
    chosen = [row for row in rows() if not quick or _matches(row, _QUICK)]
    for pattern in patterns:
        if not any(_matches(row, [pattern]) for row in chosen):
            raise InputError(f"no row matches {pattern!r}; --list shows their names")
    limit = max_traces or (_QUICK_TRACES if quick else _GADGET_TRACES)
    chosen = [row for row in chosen if not patterns or _matches(row, patterns)]
    return [replace(row, traces=min(row.traces, limit)) for row in chosen]


def _matches(row: Row, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(row.name, pattern) for pattern in patterns)


def run_row(row: Row, seed: int, workers: int) -> Result:
    """An error is an outcome of its own, which no row expects."""
    start = time.monotonic()
    report = None
    try:
        if row.expected == WRONG_OPENING:
            experiment = Experiment(row.operation, row.traces, row.fixed, row.config, seed=seed)
            check = check_openings(EmulatedCampaign(experiment), row.traces)
            outcome, detail = NO_LEAK if check.passed else WRONG_OPENING, check.detail
        else:
            report = tvla(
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
            outcome, detail = _outcome(row, report)
    except (HushsignError, AnalysisError) as error:
        outcome, detail = "error", str(error)
    return Result(row, outcome, detail, time.monotonic() - start, report)


def _outcome(row: Row, report: Report) -> tuple[str, str]:
    if report.leaks:
        strays = [leak for leak in report.leaks if not _is_intended(row, leak)]
        return ("other leak", str(strays[0])) if strays else (LEAK, str(report.leaks[0]))
    for check in report.checks:
        if not check.passed:
            return f"{check.name} failed", check.detail
    return NO_LEAK, "; ".join(report.warnings)


def _is_intended(row: Row, leak: Leak) -> bool:
    """Two shares must hold at order 1, and a planted leak must be the only one."""
    if row.config.control == "share-overwrite":
        return leak.sources[0].file.endswith("share-overwrite.c")
    return not row.pairs or leak.order == 2


def markdown(results: Sequence[Result], planned: int, command: str) -> str:
    """The page docs/leakage-results.md, for the rows that have run out of those `planned`."""
    right = sum(result.as_expected for result in results)
    parts = [
        "# Leakage results",
        f"Written by `{command}`: {right} of {planned} rows have the expected "
        "outcome. All traces are emulated and noise-free, so they speak for the "
        "[leakage model](leakage-model.md) and not for silicon. [The lab](lab.md) explains the "
        "tests. Rows are ML-DSA-65 with two shares unless their names say otherwise. *Effect* is "
        "the smallest difference between the classes that a row would detect, in standard "
        "deviations.",
    ]
    headers = ["Row", "Traces", "Samples", "Max t", "Threshold", "Effect", "Expected", "Outcome"]
    for section, group in groupby(results, lambda result: result.row.name.partition("/")[0]):
        lines = [_cells(result) for result in group]
        align = ["left", *["right"] * 5, "left", "left"]
        table = tabulate(lines, headers, "pipe", disable_numparse=True, colalign=align)
        parts += [f"## {_SECTIONS[section]}", table]
    return "\n\n".join(parts) + "\n"


def _cells(result: Result) -> list[str]:
    row, report = result.row, result.report
    figures = [""] * 4
    if report:
        limits = report.threshold
        figures = [f"{len(report.window):,}", f"{report.max_t:.1f}"]
        figures += [f"{limits.peak:.1f}", f"{limits.effect:.2g}"]
    outcome = result.outcome if result.as_expected else f"**{result.outcome}**"
    return [f"`{row.name}`", f"{row.traces:,}", *figures, row.expected, outcome]
