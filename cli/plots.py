"""Plots that a command writes."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from hushsign.files import output_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ".png, .svg or .pdf"


def plot_path(text: str) -> Path:
    """The argparse type of a plot's name, whose suffix picks the format."""
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"a plot's name must end in {FORMATS}, not {text!r}")
    return Path(text)


def write_plot(figure: "Figure", path: Path, *, overwrite: bool) -> None:
    with output_file(path, overwrite=overwrite) as stream:
        figure.savefig(stream, format=path.suffix[1:].lower())
