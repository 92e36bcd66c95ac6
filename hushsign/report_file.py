"""Writes a leakage report as one HTML page."""

from collections.abc import Mapping
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from hushsign.analysis.tvla.page import render_page
from hushsign.analysis.tvla.report import Report
from hushsign.capture.sources import SOURCE_ROOT
from hushsign.files import output_file


def write_report(
    report: Report,
    path: str | PathLike[str],
    setup: Mapping[str, object] | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Write the verdict, set-up, plots and annotated source; `setup` adds rows of your own."""
    versions = ", ".join(f"{name} {version(name)}" for name in ("hushsign", "scalib", "numpy"))
    window = f"{report.window.start}:{report.window.stop}"
    rows = {**dict(report.setup), **(setup or {}), "window": window, "software": versions}
    page = render_page(report, rows, [SOURCE_ROOT, Path()])
    with output_file(Path(path), overwrite=overwrite) as stream:
        stream.write(page.encode(errors="replace"))
