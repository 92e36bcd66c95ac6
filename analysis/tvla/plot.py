"""Plots of |t| against the sample index."""

from collections.abc import Sequence
from os import PathLike

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, StrMethodFormatter

from hushsign.analysis.plot import DARK, LIGHT, RED, InlineFigure
from hushsign.analysis.tvla.report import Curve, Report

_DPI = 130
_LINEAR_UP_TO = 10


def plot_reports(reports: Sequence[Report], path: str | PathLike[str] | None = None) -> Figure:
    """One panel for each kind of test in each report; written to `path` if one is given."""
    panels = [(report, curve) for report in reports for curve in report.curves]
    figure = InlineFigure(figsize=(10, 0.4 + 2.6 * len(panels)), dpi=_DPI, layout="constrained")
    for index, (report, curve) in enumerate(panels):
        _draw(figure.add_subplot(len(panels), 1, index + 1), report, curve)
    return figure.saved(path)


def _draw(axes: Axes, report: Report, curve: Curve) -> None:
    limit, window = report.threshold.peak, report.window
    infinite = np.isinf(curve.envelope)
    top = 1.5 * max(limit, curve.envelope[~infinite].max(initial=0))
    heights = np.where(infinite, top, curve.envelope)
    edges = np.minimum(window.start + curve.step * np.arange(heights.size + 1), window.stop) - 0.5
    centres = (edges[:-1] + edges[1:]) / 2
    largest = f"largest of {curve.step:,} samples" if curve.step > 1 else "each sample"
    label = f"{largest}, with any other" if curve.multivariate else largest
    # The outline keeps a lone peak visible where a step is narrower than a pixel.
    axes.stairs(heights, edges, fill=True, color=LIGHT)
    axes.stairs(heights, edges, color=DARK, linewidth=0.6, label=label)
    axes.axhline(limit, color=RED, linestyle="--", linewidth=1, label=f"threshold {limit:.2f}")
    for chosen, marker, name in (
        ((heights > limit) & ~infinite, ".", "over the threshold"),
        (infinite, "^", "infinite"),
    ):
        if chosen.any():
            axes.plot(centres[chosen], heights[chosen], marker, color=RED, ms=3, label=name)
    if top > 5 * _LINEAR_UP_TO:
        axes.set_yscale("symlog", linthresh=_LINEAR_UP_TO)
        axes.yaxis.set_minor_locator(LogLocator(subs=(2, 5)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    margin = len(window) / 200
    axes.set_xlim(edges[0] - margin, edges[-1] + margin)
    axes.set(ylim=(0, 1.15 * top), xlabel="sample", ylabel=f"|t|, {curve.name}")
    if window.stop >= 100_000:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    title = f"{report.title}, {sum(report.class_sizes):,} traces: {_verdict(report, curve)}"
    axes.set_title(title, loc="left", fontsize=10, parse_math=False, wrap=True)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False)
    axes.spines[["top", "right"]].set_visible(False)


def _verdict(report: Report, curve: Curve) -> str:
    """A quiet panel must not look like a pass when the report is none."""
    if curve.leaking:
        return "leak found"
    if failed := [check.name for check in report.checks if not check.passed]:
        return f"the check of {failed[0]} failed"
    return "leak found in another panel" if report.leaks else report.verdict
