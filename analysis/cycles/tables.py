"""Rows of figures, as aligned text and as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from tabulate import tabulate

# A spreadsheet reads text that does not start as a name does as a formula or a number. It also
# converts a few names: truth values, and dates such as `dec2`.
_NOT_READ_AS_TEXT = re.compile(
    r"[^a-z_\d]|\d[^a-z]*(e[+-]?\d+)?$|(true|false)$"
    r"|(jan|feb|mar|march|apr|may|jun|jul|aug|sep|sept|oct|nov|dec)[-. ]?\d+$",
    re.IGNORECASE,
)


def text_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], style: str = "simple"
) -> str:
    """Names on the left and figures on the right, in a style of `tabulate`."""
    alignment = ["left", *["right"] * (len(headings) - 1)]
    return tabulate(rows, headings, tablefmt=style, colalign=alignment, disable_numparse=True)


def csv_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would evaluate gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_keep_as_text, row) for row in (headings, *rows))
    return text.getvalue()


def _keep_as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _NOT_READ_AS_TEXT.match(cell) else cell
