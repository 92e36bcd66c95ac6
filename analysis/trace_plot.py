"""Plots of one trace with its phases, and of the SNR along a trace."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from hushsign.analysis.envelope import Envelope, envelope
from hushsign.analysis.plot import DARK, LIGHT, RED, InlineFigure
from hushsign.analysis.tvla.threshold import threshold

_TRACE_INCHES, _PHASE_INCHES = 2.6, 0.2


def plot_trace(
    title: str, unit: str, columns: Envelope, phases: Iterable[tuple[str, range]]
) -> InlineFigure:
    """The range and mean of the samples behind each column, below a row for each phase."""
    edges, low, mean, high = columns
    rows: dict[str, list[tuple[int, int]]] = {}
    for name, samples in phases:
        if samples.start < edges[-1] and samples.stop > edges[0]:
            rows.setdefault(name, []).append((samples.start, len(samples)))
    heights = [_PHASE_INCHES * len(rows)] * bool(rows) + [_TRACE_INCHES]
    figure = InlineFigure(figsize=(11, sum(heights) + 0.8), dpi=130, layout="constrained")
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    if rows:
        _draw_phases(panels[0], rows)
    axes, step = panels[-1], np.diff(edges).max()
    if step > 1:
        # The outline keeps a lone peak visible where a column is narrower than a pixel.
        band = {"fill": True, "facecolor": LIGHT, "edgecolor": LIGHT, "linewidth": 0.6}
        axes.stairs(high, edges, baseline=low, label=f"range of up to {step:,} samples", **band)
    label = "their mean" if step > 1 else "each sample"
    axes.stairs(mean, edges, baseline=None, color=DARK, linewidth=0.8, label=label)
    axes.use_sticky_edges = False
    _finish(axes, edges, unit)
    panels[0].set_title(title, loc="left", fontsize=10, parse_math=False)
    figure.legend(loc="outside lower right", ncols=2, fontsize=8, frameon=False)
    return figure


def plot_snr(curves: Mapping[str, NDArray[Any]], traces: int) -> Figure:
    """A panel for each curve, estimated from `traces` traces in two equal classes."""
    figure = InlineFigure(figsize=(10, 0.4 + 2.4 * len(curves)), dpi=130, layout="constrained")
    panels = figure.subplots(len(curves), sharey=True, squeeze=False)[:, 0]
    for axes, (name, curve) in zip(panels, curves.items(), strict=True):
        edges, _, _, high = envelope(curve)
        label = f"largest of up to {np.diff(edges).max():,} samples"
        axes.stairs(high, edges, baseline=None, color=DARK, linewidth=0.8, label=label)
        # With two equal classes, t squared is the SNR times the trace count.
        floor = threshold(len(curve), (traces // 2, traces // 2)).peak ** 2 / traces
        axes.axhline(floor, color=RED, linestyle="--", linewidth=1, label="limit of chance")
        axes.set_yscale("log")
        axes.set_title(f"{name}, {traces:,} traces", loc="left", fontsize=10, parse_math=False)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False)
        _finish(axes, edges, "SNR")
    panels[0].set_ylim(bottom=1 / traces)
    return figure


def _draw_phases(axes: Axes, rows: Mapping[str, list[tuple[int, int]]]) -> None:
    for row, spans in enumerate(rows.values()):
        axes.broken_barh(spans, (row - 0.4, 0.8), color=f"C{row}", linewidth=0.5)
    axes.set_yticks(range(len(rows)), list(rows), fontsize=8)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)


def _finish(axes: Axes, edges: NDArray[np.int64], unit: str) -> None:
    length = edges[-1] - edges[0]
    margin = length / 200
    axes.set(xlim=(edges[0] - margin, edges[-1] + margin), xlabel="sample", ylabel=unit)
    if length >= 100_000:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    else:
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
    axes.spines[["top", "right"]].set_visible(False)
