"""Measure the figures of the benchmark page again, and rewrite them unless one has grown."""

import argparse
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tqdm import tqdm

from hushsign.analysis.cycles.measurement import Measurement
from hushsign.analysis.cycles.plot import plot_cycles, plot_latency
from hushsign.analysis.cycles.report import Benchmark
from hushsign.capture.config import Config
from hushsign.timing import measure
from tools.benchmark_page import sections
from tools.benchmark_runs import GROUPS, SAMPLED, SIGNATURES, Results, Run
from tools.page import GeneratedPart

TOLERANCE = 0.02
PLOTTED = ("hardened", "masked", "leveled")


def measure_run(run: Run) -> Measurement:
    config = Config(run.set, run.shares, run.profile, run.board, run.control, run.memory, run.nonce)
    return measure(config, SIGNATURES * (run in SAMPLED), run.expanded_key)


def measure_all() -> Results:
    runs = {run: None for group in GROUPS.values() for run in group.values()}
    longest_first = sorted(runs, key=lambda run: (run not in SAMPLED, -run.shares))
    with ProcessPoolExecutor() as pool:
        done = tqdm(pool.map(measure_run, longest_first), "measuring", len(runs), disable=None)
        return dict(zip(longest_first, done, strict=True))


def save(results: Results, out: Path) -> None:
    (out / "cycles.csv").write_text(Benchmark(list(results.values())).to_csv())
    for profile in PLOTTED:
        benchmark = Benchmark([results[run] for run in GROUPS[profile].values()])
        plot_cycles(benchmark, out / f"{profile}-cycles.png")
        plot_latency(benchmark, out / f"{profile}-latency.png")


def read_figures(markdown: str) -> dict[tuple[str, ...], float]:
    """Return the numbers in tables, by heading, table, row and column."""
    figures: dict[tuple[str, ...], float] = {}
    heading = ""
    for block in markdown.split("\n\n"):
        lines = block.strip().splitlines()
        if block.lstrip().startswith("#"):
            heading = lines[0].lstrip("# ")
        elif block.lstrip().startswith("|"):
            header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
            for name, *cells in rows:
                for column, cell in zip(header[1:], cells, strict=True):
                    if re.fullmatch(r"[\d,.]+", cell):
                        figures[heading, header[0], name, column] = float(cell.replace(",", ""))
    return figures


def regressions(documented: str, measured: str) -> list[str]:
    before = read_figures(documented)
    return [
        f"{' / '.join(key)}: {value:,.10g}, documented {before[key]:,.10g}"
        for key, value in read_figures(measured).items()
        if key in before and value > before[key] * (1 + TOLERANCE)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("out", type=Path, help="folder for the CSV file and plots")
    parser.add_argument("--update", action="store_true", help="accept figures that have grown")
    args = parser.parse_args()

    documented = GeneratedPart(args.page, "bench")
    args.out.mkdir(parents=True, exist_ok=True)
    results = measure_all()
    save(results, args.out)
    parts = list(sections(results))
    print(parts[0])
    measured = "\n\n".join(parts)
    grown = regressions(documented.text, measured)
    for line in grown:
        print(f"More than {TOLERANCE:.0%} above the page: {line}")
    if grown and not args.update:
        print(f"{args.page} is unchanged; make bench UPDATE=1 accepts these figures.")
        return 1
    documented.replace(measured)
    print(f"{args.page} is up to date; the CSV file and plots are in {args.out}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
