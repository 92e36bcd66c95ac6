"""Writes a leakage report as one HTML page."""

from collections.abc import Mapping
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from hushsign.analysis.tvla.page import render_page
from hushsign.analysis.tvla.report import Report
from hushsign.capture.errors import InputError
from hushsign.capture.sources import SOURCE_ROOT
from hushsign.capture.validation import require_path
from hushsign.files import output_file


def write_report(
    report: Report,
    path: str | PathLike[str],
    setup: Mapping[str, object] | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Write the verdict, set-up, plots and annotated source; `setup` adds rows of your own."""
    if not isinstance(report, Report) or not isinstance(setup, Mapping | None):
        raise InputError("write_report takes the report of a t-test, a path and an optional dict")
    versions = ", ".join(f"{name} {version(name)}" for name in ("hushsign", "scalib", "numpy"))
    window = f"{report.window.start}:{report.window.stop}"
    rows = {**dict(report.setup), **(setup or {}), "window": window, "software": versions}
    page = render_page(report, rows, [SOURCE_ROOT, Path()])
    with output_file(require_path("the page", path), overwrite=overwrite) as stream:
        stream.write(page.encode(errors="replace"))
