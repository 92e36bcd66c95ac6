"""The plot of cost against masking order."""

from os import PathLike
from typing import BinaryIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hushsign.analysis.cycles_report import Benchmark

_MILLION = 1e6


def plot_cycles(
    benchmark: Benchmark, destination: str | PathLike[str] | BinaryIO | None = None
) -> Figure:
    """Totals, and the steps where known, by share count; saved if a destination is given."""
    first = benchmark.measurements[0]
    panels = [_draw_totals, _draw_steps] if first.breakdown else [_draw_totals]
    figure = Figure(figsize=(6 * len(panels), 4.4), dpi=130, layout="constrained")
    control = f", control {first.control}" if first.control else ""
    figure.suptitle(f"ML-DSA-{first.set}{control}: cost against masking order")
    shares = [measurement.shares for measurement in benchmark.measurements]
    for index, draw in enumerate(panels):
        axes = figure.add_subplot(1, len(panels), index + 1)
        draw(axes, benchmark)
        axes.set_xticks(shares, [f"{d}\norder {d - 1}" if d > 1 else "1\nplain" for d in shares])
        axes.set(xlabel="shares", ylabel="million cycles", ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    if destination is not None:
        figure.savefig(destination)
    return figure


def _draw_totals(axes: Axes, benchmark: Benchmark) -> None:
    measurements = benchmark.measurements
    source = measurements[0].source
    curves = (
        (f"mean signature, {source}", "o-", [m.mean_signature for m in measurements]),
        (f"set-up and one attempt, {source}", "o-", [m.one_attempt for m in measurements]),
        (f"key generation, {source}", "o-", [m.keygen for m in measurements]),
        (
            "set-up and one attempt, published (Azouaoui et al.)",
            "ks--",
            [sum(m.published.values()) for m in measurements],
        ),
    )
    for label, style, values in curves:
        points = {m.shares: v / _MILLION for m, v in zip(measurements, values, strict=True) if v}
        if points:
            axes.plot(list(points), list(points.values()), style, label=label, markersize=4)
    axes.set_title("Totals", loc="left", fontsize=10)
    axes.legend(fontsize=8, frameon=False, loc="upper left")


def _draw_steps(axes: Axes, benchmark: Benchmark) -> None:
    measurements = benchmark.measurements
    shares = [measurement.shares for measurement in measurements]
    bottom = np.zeros(len(shares))
    for step in measurements[0].breakdown:
        heights = np.array([m.breakdown[step] for m in measurements]) / _MILLION
        axes.bar(shares, heights, width=0.7, bottom=bottom, label=step)
        bottom += heights
    axes.set_title("Set-up and one attempt by step, modelled", loc="left", fontsize=10)
    axes.legend(fontsize=8, frameon=False, reverse=True, loc="upper left", bbox_to_anchor=(1, 1))
