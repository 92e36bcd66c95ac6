"""Run the table of leakage tests and their controls; exit 1 if any outcome is unexpected."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from hushsign.capture.errors import InputError
from hushsign.cli import options
from hushsign.cli.experiment_options import add_workers_option
from hushsign.cli.status import Exit, report
from hushsign.files import check_output, output_file

if TYPE_CHECKING:
    from hushsign.leakage_table import Result

_PAGE, _DATA = "leakage-results.md", "leakage-results.json"
_REQUIRED = {"expected", "outcome", "detail", "traces", "seed", "sources"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rows", nargs="*", metavar="PATTERN", help="rows to run, as in 'whole/*'")
    parser.add_argument("--list", action="store_true", help="name the rows and run nothing")
    parser.add_argument("--quick", action="store_true", help="a few rows, at 1,000 traces")
    parser.add_argument(
        "--max-traces", type=options.integer(1), metavar="N", help="cap each row's trace count"
    )
    parser.add_argument("--seed", type=options.integer(0), default=0, help="(default: 0)")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help=f"write {_PAGE} and {_DATA} there, after each row"
    )
    parser.add_argument(
        "--merge", action="store_true", help="keep the other rows that are already in --out"
    )
    add_workers_option(parser)
    options.add_force_option(parser)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> Exit:
    from hushsign.leakage_rows import select
    from hushsign.leakage_table import as_expected, run_rows

    rows = select(args.rows, quick=args.quick, max_traces=args.max_traces)
    if args.list:
        lines = (f"{row.name:45}{row.traces:>8,}  {row.expected}" for row in rows)
        report(args, "\n".join(lines), {row.name: row.expected for row in rows})
        return Exit.OK
    if args.merge and not args.out:
        raise InputError("--merge needs --out")
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        for name in (_PAGE, _DATA):
            check_output(args.out / name, overwrite=args.force or args.merge)
        if args.merge:
            _load(args.out / _DATA)

    results = {}
    outcomes = run_rows(rows, args.seed, args.workers or os.cpu_count() or 1)
    for row, result in zip(rows, outcomes, strict=True):
        results[row.name] = result
        peak = f"max |t| {float(result['max_t']):.1f}" if "max_t" in result else ""
        line = f"{row.name:45}{result['outcome']:22}{peak:16}{result['seconds']:5.0f} s"
        wrong = f"WRONG {line}\n      expected {row.expected}. {result['detail']}"
        line = f"ok    {line}" if as_expected(result) else wrong
        print(line, file=sys.stderr if args.json else sys.stdout, flush=True)
        if args.out:
            _save(args.out, {row.name: result} if args.merge else results, merge=args.merge)
    right = sum(map(as_expected, results.values()))
    report(args, f"{right} of {len(results)} rows as expected", results)
    return Exit.OK if right == len(results) else Exit.FINDING


def _load(path: Path) -> dict[str, "Result"]:
    if not path.exists():
        return {}
    try:
        results = dict(json.loads(path.read_bytes()))
        if all(result.keys() >= _REQUIRED for result in results.values()):
            return results
    except (ValueError, TypeError, AttributeError):
        pass
    raise InputError(f"{path} does not hold results of hushsign leakage")


def _save(folder: Path, results: dict[str, "Result"], *, merge: bool) -> None:
    from filelock import FileLock

    from hushsign.leakage_page import markdown

    with FileLock(folder / ".lock"):
        results = (_load(folder / _DATA) if merge else {}) | results
        for name, text in ((_DATA, json.dumps(results)), (_PAGE, markdown(results))):
            with output_file(folder / name, overwrite=True) as file:
                file.write(text.encode())
