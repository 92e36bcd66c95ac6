"""Plots of |t| against the sample index."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, StrMethodFormatter

from hushsign.analysis.plot import DARK, LIGHT, RED, InlineFigure
from hushsign.analysis.tvla.curve import Curve

_DPI = 130
_LINEAR_UP_TO = 10


def plot_curves(sections: Sequence[tuple[str, Sequence[Curve]]]) -> InlineFigure:
    """Each section is a heading, above a panel for each of its curves."""
    count = sum(len(curves) for _, curves in sections)
    height = 0.6 * len(sections) + 2.3 * count
    figure = InlineFigure(figsize=(10, height), dpi=_DPI, layout="constrained")
    panels = iter(figure.subplots(count, squeeze=False)[:, 0])
    for heading, curves in sections:
        for curve, axes in zip(curves, panels, strict=False):
            _draw(axes, curve)
            if curve is curves[0]:
                axes.set_title(heading, loc="left", fontsize=10, parse_math=False)
    return figure


def _draw(axes: Axes, curve: Curve) -> None:
    limit, window = curve.threshold, curve.window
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
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
