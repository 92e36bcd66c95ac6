"""The generated sections of the benchmark page."""

from collections.abc import Iterator, Sequence

from hushsign.analysis.cycles.measurement import (
    LATENCY,
    MEMORY,
    RANDOMNESS,
    ROUTINES,
    SAMPLE,
    SMALL,
    STEPS,
    TOTALS,
)
from hushsign.analysis.cycles.report import SECTIONS, Benchmark, function_table, text_table
from tools import nonce_counts
from tools.benchmark_runs import GROUPS, Results, Run
from tools.benchmark_targets import (
    OPERATIONS,
    PQM4_MODELLED,
    PQM4_MODELLED_ROUTINES,
    PQM4_PUBLISHED,
    ram_targets,
    targets,
)

_STYLE = "pipe"
_LISTED_FUNCTIONS = 12
_SIGNER = (TOTALS, STEPS, LATENCY, SAMPLE, ROUTINES, MEMORY, RANDOMNESS)
# A group's heading and tables. Only the masked profile's section repeats the plain baseline.
_LAYOUT: dict[str, tuple[str, Sequence[str]]] = {
    "hardened": ("`hardened`, the default", _SIGNER),
    "masked": ("`masked` and `plain`", SECTIONS),
    "leveled": ("`leveled`", (TOTALS, STEPS, LATENCY, MEMORY)),
    "44": ("ML-DSA-44", (TOTALS, LATENCY, MEMORY)),
    "87": ("ML-DSA-87", (TOTALS, LATENCY, MEMORY)),
    "m3": ("Cortex-M3", (TOTALS, ROUTINES, MEMORY)),
    "small": ("Small memory", (TOTALS, MEMORY)),
    "tiny": ("`plain` with small memory", (TOTALS, SMALL, MEMORY)),
    "boards": ("`hardened` on the other boards", (TOTALS, MEMORY)),
    "expanded": ("With a stored expanded key", (TOTALS,)),
    "direct": ("Direct nonces, which are not FIPS 204's bytes", (TOTALS, STEPS, RANDOMNESS)),
    "recycling": ("Recycled nonces, which are not FIPS 204's bytes", (TOTALS, LATENCY)),
    "rng-only": ("`masked` with every mask from the RNG", (TOTALS, RANDOMNESS)),
}


def sections(results: Results) -> Iterator[str]:
    """The targets come first."""
    yield f"## Targets\n\n{_targets(results)}\n\n{_ram_targets(results)}"
    yield f"## The cycle model against pqm4\n\n{_calibration()}\n\n{_kernels(results)}"
    for group, (heading, tables) in _LAYOUT.items():
        runs = dict(GROUPS[group])
        if group in ("hardened", "leveled"):
            del runs["plain"]
        benchmark = Benchmark([results[run] for run in runs.values()], list(runs))
        yield f"## {heading}\n\n{benchmark.tables(tables, _STYLE)}"
        if group == "recycling":
            yield nonce_counts.table(_STYLE)
        if group == "hardened":
            functions = results[Run(group)].functions
            yield function_table("Functions, one attempt", functions, _LISTED_FUNCTIONS, _STYLE)


def _kilocycles(cycles: float | None) -> str:
    return "" if cycles is None else f"{cycles / 1000:,.1f}"


def _targets(results: Results) -> str:
    rows = [
        [
            target.name,
            *map(_kilocycles, (target.cycles, target.limit)),
            "yes" if target.cycles <= target.limit else "**no**",
            *map(_kilocycles, (target.published, target.peer)),
        ]
        for target in targets(results)
    ]
    headings = ["kcycles", "hushsign, modelled", "target", "met", "published", "peer, modelled"]
    return text_table(headings, rows, _STYLE)


def _ram_targets(results: Results) -> str:
    rows = [
        [name, f"{used:,}", f"{limit:,}", "yes" if used <= limit else "**no**"]
        for name, used, limit in ram_targets(results)
    ]
    return text_table(["bytes of RAM", "hushsign", "target: pqm4's m4fstack", "met"], rows, _STYLE)


def _calibration() -> str:
    rows = [
        [f"ML-DSA-{number}"]
        + [f"{ours / theirs:.1%}" for ours, theirs in zip(costs, published, strict=True)]
        for (number, costs), published in zip(
            PQM4_MODELLED.items(), PQM4_PUBLISHED.values(), strict=True
        )
    ]
    return text_table(["pqm4, modelled as a share of published", *OPERATIONS], rows, _STYLE)


def _kernels(results: Results) -> str:
    ours = results[Run("plain")].routines
    rows = [[name, f"{ours[name]:,}", f"{n:,}"] for name, n in PQM4_MODELLED_ROUTINES.items()]
    return text_table(["Kernels (cycles, modelled)", "hushsign", "pqm4"], rows, _STYLE)
