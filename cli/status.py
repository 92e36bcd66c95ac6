"""Exit codes, and results on standard output."""

import argparse
import json
from collections.abc import Mapping
from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FINDING = 1  # an invalid signature, a leak or a regression
    ERROR = 2
    INTERRUPTED = 130


def report(args: argparse.Namespace, text: str, fields: Mapping[str, object]) -> None:
    """Print a command's result: `text` for people, or `fields` under --json."""
    print(json.dumps(fields, indent=2, default=str) if args.json else text)
