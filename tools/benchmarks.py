"""Measure the figures of the benchmark page again, and rewrite them unless one has grown."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import hushsign
from hushsign.analysis.cycles_plot import plot_cycles
from hushsign.analysis.cycles_report import RANDOMNESS, TOTALS, Benchmark

BEGIN = "<!-- make bench writes from here -->\n"
END = "<!-- to here -->\n"
TOLERANCE = 0.02
SETS = (65, 44, 87)
SHARES = (2, 3, 4, 6, 8)
PUBLISHED_SHARES = (2, 4, 6, 8)


def measure(out: Path) -> Iterator[str]:
    """Yield the page's sections, and leave each one's CSV and plot in `out`."""

    def keep(name: str, benchmark: Benchmark) -> Benchmark:
        (out / f"{name}.csv").write_text(benchmark.to_csv())
        plot_cycles(benchmark, out / f"{name}.png")
        print(benchmark.table(TOTALS), end="\n\n", flush=True)
        return benchmark

    for parameter_set in SETS:
        print(f"ML-DSA-{parameter_set}", flush=True)
        benchmark = keep(f"ml-dsa-{parameter_set}", hushsign.bench(parameter_set, shares=SHARES))
        yield f"## ML-DSA-{parameter_set}\n\n{benchmark.tables('pipe')}\n"

    title = "ML-DSA-65 with every mask from the RNG"
    print(title, flush=True)
    with_baseline = hushsign.bench(65, shares=PUBLISHED_SHARES, control="rng-only")
    benchmark = keep("ml-dsa-65-rng-only", Benchmark(with_baseline.measurements[1:]))
    totals, randomness = (benchmark.table(section, "pipe") for section in (TOTALS, RANDOMNESS))
    yield f"## {title}\n\n{totals}\n\n{randomness}\n"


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
    parser.add_argument("out", type=Path, help="folder for CSV files and plots")
    parser.add_argument("--update", action="store_true", help="accept figures that have grown")
    args = parser.parse_args()

    head, rest = args.page.read_text().split(BEGIN)
    documented, tail = rest.split(END)
    args.out.mkdir(parents=True, exist_ok=True)
    measured = "\n" + "\n".join(measure(args.out)) + "\n"
    grown = regressions(documented, measured)
    for line in grown:
        print(f"More than {TOLERANCE:.0%} above the page: {line}")
    if grown and not args.update:
        print(f"{args.page} is unchanged; make bench UPDATE=1 accepts these figures.")
        return 1
    args.page.write_text(head + BEGIN + measured + END + tail)
    print(f"{args.page} is up to date; CSV files and plots are in {args.out}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
