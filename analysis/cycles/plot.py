"""The plots of cost against masking order, and of a signature's latency."""

from os import PathLike

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from hushsign.analysis.cycles.measurement import Measurement
from hushsign.analysis.cycles.report import Benchmark
from hushsign.analysis.plot import InlineFigure

_MILLION = 1e6
_RAREST = 1e-3


def plot_cycles(benchmark: Benchmark, path: str | PathLike[str] | None = None) -> Figure:
    """Totals, and the steps where known, by share count; written to any `path`."""
    first = benchmark.measurements[0]
    panels = [_draw_totals, _draw_steps] if first.breakdown else [_draw_totals]
    figure = InlineFigure(figsize=(6 * len(panels), 4.4), dpi=130, layout="constrained")
    figure.suptitle(f"{benchmark.title}: cost against masking order")
    shares = [measurement.shares for measurement in benchmark.measurements]
    for index, draw in enumerate(panels):
        axes = figure.add_subplot(1, len(panels), index + 1)
        draw(axes, benchmark)
        axes.set_xticks(shares, [f"{d}\n({d - 1})" if d > 1 else "plain" for d in shares])
        axes.set(xlabel="shares (masking order)", ylabel="million cycles", ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    return figure.saved(path)


def plot_latency(benchmark: Benchmark, path: str | PathLike[str] | None = None) -> Figure:
    """The share of signatures that take longer than a cycle count: the model, and any sample."""
    figure = InlineFigure(figsize=(8, 4.8), dpi=130, layout="constrained")
    figure.suptitle(f"{benchmark.title}: latency of a signature")
    axes = figure.add_subplot()
    for index, measurement in enumerate(benchmark.measurements):
        _draw_latency(axes, measurement, f"C{index}")
    axes.axhline(0.01, color="grey", linewidth=0.8, linestyle=":")
    axes.set(xscale="log", yscale="log", ylim=(_RAREST, 1.3))
    axes.set(xlabel=f"million cycles, {benchmark.measurements[0].source}")
    axes.set(ylabel="share of signatures that take longer")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(fontsize=8, frameon=False, loc="outside lower center", ncols=3)
    return figure.saved(path)


def _draw_latency(axes: Axes, measurement: Measurement, colour: str) -> None:
    if latency := measurement.latency:
        cycles, within = latency.distribution()
        shown = np.searchsorted(within, 1 - _RAREST) + 1
        slow = latency.percentile(99) / _MILLION
        label = f"{measurement.label}: mean {latency.mean / _MILLION:,.1f}M, 99% in {slow:,.1f}M"
        x, y = np.r_[cycles[0], cycles[:shown]] / _MILLION, np.r_[1, 1 - within[:shown]]
        axes.step(x, y, where="post", color=colour, linewidth=1.2, label=label)
        axes.plot(slow, 0.01, "D", color=colour, markersize=5)
    if sample := measurement.sample:
        count = len(sample.cycles)
        x, y = np.sort(sample.cycles) / _MILLION, np.arange(count, 0, -1) / count
        label = f"{measurement.label}: {count:,} real signatures"
        axes.plot(x, y, "o", color=colour, markersize=3, alpha=0.45, label=label)


def _draw_totals(axes: Axes, benchmark: Benchmark) -> None:
    measurements = benchmark.measurements
    source = measurements[0].source
    curves = (
        (f"mean signature, {source}", "C0o-", [m.mean_signature for m in measurements]),
        (f"set-up and one attempt, {source}", "C1o-", [m.one_attempt for m in measurements]),
        (f"key generation, {source}", "C2o-", [m.keygen for m in measurements]),
        (
            "set-up and one attempt, published (Azouaoui et al.)",
            "C1s--",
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
    for index, step in enumerate(measurements[0].breakdown):
        heights = np.array([m.breakdown[step] for m in measurements]) / _MILLION
        if heights.any():
            axes.bar(shares, heights, width=0.7, bottom=bottom, label=step, color=f"C{index}")
        bottom += heights
    axes.set_title("Set-up and one attempt by step, modelled", loc="left", fontsize=10)
    axes.legend(fontsize=8, frameon=False, reverse=True, loc="upper left", bbox_to_anchor=(1, 1))
