"""Run the table of leakage tests and their controls; exit 1 if any outcome is unexpected."""

import argparse
import sys
from pathlib import Path

from hushsign.capture.errors import InputError
from hushsign.capture.limits import MAX_SEED, MAX_TRACES
from hushsign.cli import options
from hushsign.cli.experiment_options import add_workers_option
from hushsign.cli.status import Exit, report
from hushsign.errors import HushsignError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rows", nargs="*", metavar="PATTERN", help="rows to run, as in 'whole/*'")
    parser.add_argument("--list", action="store_true", help="name the rows and run nothing")
    parser.add_argument("--quick", action="store_true", help="a few rows, at 1,000 traces")
    parser.add_argument(
        "--max-traces",
        type=options.integer(1, MAX_TRACES),
        metavar="N",
        help="cap each row's trace count",
    )
    parser.add_argument("--seed", type=options.integer(0, MAX_SEED), default=0, help="(default: 0)")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="write leakage-results.md and .json there, after each row",
    )
    parser.add_argument(
        "--merge", action="store_true", help="keep the other rows that are already in --out"
    )
    add_workers_option(parser)
    options.add_force_option(parser)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> Exit:
    from hushsign.leakage_files import check_folder, save_results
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
        check_folder(args.out, overwrite=args.force, merge=args.merge)

    results = {}
    outcomes = run_rows(rows, args.seed, args.workers)
    for row, result in zip(rows, outcomes, strict=True):
        results[row.name] = result
        peak = f"max |t| {float(result['max_t']):.1f}" if "max_t" in result else ""
        line = f"{row.name:45}{result['outcome']:22}{peak:16}"
        line += f"{row.traces:7,} traces{result['seconds']:5.0f} s"
        wrong = f"WRONG {line}\n      expected {row.expected}. {result['detail']}"
        line = f"ok    {line}" if as_expected(result) else wrong
        print(line, file=sys.stderr if args.json else sys.stdout, flush=True)
        if args.out:
            save_results(args.out, {row.name: result} if args.merge else results, merge=args.merge)
    right = sum(map(as_expected, results.values()))
    report(args, f"{right} of {len(results)} rows as expected", results)
    errors = [result["detail"] for result in results.values() if result["outcome"] == "error"]
    if right + len(errors) < len(results):
        return Exit.FINDING
    if errors:
        raise HushsignError(f"a row has no outcome: {errors[0]}")
    return Exit.OK
