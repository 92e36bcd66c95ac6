"""Measure every build again, and rewrite the benchmark page unless a figure has grown."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tqdm import tqdm

from examples.secure_boot.run import cost_table
from hushsign.analysis.cycles.measurement import Measurement
from hushsign.analysis.cycles.plot import plot_cycles, plot_latency
from hushsign.analysis.cycles.report import Benchmark
from hushsign.analysis.cycles.tables import text_table
from tools import kernel_cycles, nonce_counts
from tools.benchmarks.page import PARTS
from tools.benchmarks.record import TOLERANCE, Record
from tools.benchmarks.runs import RUNS, SAMPLED, SHARE_COUNTS, Run
from tools.benchmarks.targets import targets
from tools.page import GeneratedPart, compiler


def measure_all() -> dict[Run, Measurement]:
    longest_first = sorted(RUNS, key=lambda run: (run not in SAMPLED, -run.shares))
    with ProcessPoolExecutor() as pool:
        done = tqdm(pool.map(Run.measure, longest_first), "measuring", len(RUNS), disable=None)
        results = dict(zip(longest_first, done, strict=True))
    return {run: results[run] for run in RUNS}


def save_details(results: dict[Run, Measurement], out: Path) -> None:
    (out / "cycles.csv").write_text(Benchmark(list(results.values())).to_csv())
    for profile, counts in SHARE_COUNTS.items():
        runs = [Run("plain"), *(Run(profile, count) for count in counts)]
        benchmark = Benchmark([results[run] for run in runs])
        plot_cycles(benchmark, out / f"{profile}-cycles.png")
        plot_latency(benchmark, out / f"{profile}-latency.png")


def print_targets(record: Record) -> None:
    rows = [
        [target.name, f"{target.value:,.0f}", f"{target.limit:,.0f}", "yes" if target.met else "NO"]
        for target in targets(record)
    ]
    print(text_table(["Modelled cycles, or bytes", "hushsign", "target", "met"], rows), end="\n\n")


def other_parts(page: Path) -> dict[GeneratedPart, Callable[[], str]]:
    """The tables that have measurements of their own."""
    kernels = page.with_name("kernels.md")
    return {
        GeneratedPart(page, "bench", "the nonce counts"): nonce_counts.table,
        GeneratedPart(kernels, "bench", "the kernels"): kernel_cycles.kernel_table,
        GeneratedPart(kernels, "bench", "the products"): kernel_cycles.product_table,
        GeneratedPart(page.with_name("secure-boot.md"), "bench"): cost_table,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="its record and the other pages lie beside it")
    parser.add_argument("out", type=Path, help="folder for the profiles and plots")
    parser.add_argument("--update", action="store_true", help="accept figures that have grown")
    args = parser.parse_args()
    record_path = args.page.with_suffix(".csv")
    before = Record.read(record_path)
    parts = {GeneratedPart(args.page, "bench", name): write for name, write in PARTS.items()}
    others = other_parts(args.page)
    args.out.mkdir(parents=True, exist_ok=True)

    results = measure_all()
    save_details(results, args.out)
    record = Record.of(results, compiler())
    print_targets(record)
    grown = list(record.grown_since(before))
    if grown:
        print(f"More than {TOLERANCE:.0%} above {record_path}:", *grown, sep="\n")
    if grown and not args.update:
        print("The docs are unchanged; make bench UPDATE=1 accepts these figures.")
        return 1
    record.write(record_path)
    for part, write in parts.items():
        part.replace(write(record))
    for part, measure in others.items():
        part.replace(measure())
    print(f"The docs are up to date; profiles and plots are in {args.out}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
