"""Run the table of leakage tests and their controls; exit 1 if any outcome is unexpected."""

import argparse
import json
import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hushsign.cli import options
from hushsign.cli.experiment_options import add_workers_option
from hushsign.cli.status import Exit, report
from hushsign.files import check_output, output_file

if TYPE_CHECKING:
    from hushsign.leakage_table import Result

_PAGE, _DATA = "leakage-results.md", "leakage-results.json"
_LEAKS_KEPT = 20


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
    add_workers_option(parser)
    options.add_force_option(parser)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> Exit:
    from hushsign import leakage_table

    rows = leakage_table.select(args.rows, quick=args.quick, max_traces=args.max_traces)
    if args.list:
        lines = (f"{row.name:40}{row.traces:>8,}  {row.expected}" for row in rows)
        report(args, "\n".join(lines), {row.name: row.expected for row in rows})
        return Exit.OK
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        for name in (_PAGE, _DATA):
            check_output(args.out / name, overwrite=args.force)

    results = []
    for row in rows:
        results.append(leakage_table.run_row(row, args.seed, args.workers or os.cpu_count() or 1))
        print(_line(results[-1]), file=sys.stderr if args.json else sys.stdout, flush=True)
        if args.out:
            _write(args.out / _PAGE, leakage_table.markdown(results, len(rows), _command(args)))
            _write(args.out / _DATA, json.dumps(_fields(results), indent=1))
    wrong = sum(not result.as_expected for result in results)
    report(args, f"{len(results) - wrong} of {len(results)} rows as expected", _fields(results))
    return Exit.FINDING if wrong else Exit.OK


def _line(result: "Result") -> str:
    peak = f"max |t| {result.report.max_t:.1f}" if result.report else ""
    line = f"{result.row.name:40}{result.outcome:15}{peak:16}{result.seconds:5.0f} s"
    if result.as_expected:
        return f"ok    {line}"
    return f"WRONG {line}\n      expected {result.row.expected}. {result.detail}"


def _fields(results: list["Result"]) -> dict[str, Any]:
    fields = {}
    for result in results:
        found = result.report.to_dict() if result.report else {"leaks": []}
        fields[result.row.name] = found | {
            "leaks": found["leaks"][:_LEAKS_KEPT],
            "expected": result.row.expected,
            "outcome": result.outcome,
            "detail": result.detail,
            "seconds": round(result.seconds, 1),
        }
    return fields


def _command(args: argparse.Namespace) -> str:
    """The part of the command line that decides the results."""
    words = ["hushsign", "leakage", *args.rows, *(["--quick"] if args.quick else [])]
    for option, value in (("--max-traces", args.max_traces), ("--seed", args.seed)):
        words += [option, str(value)] if value else []
    return shlex.join(words)


def _write(path: Path, text: str) -> None:
    with output_file(path, overwrite=True) as file:
        file.write(text.encode())
