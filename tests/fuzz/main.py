"""Run the fuzzing campaigns, and write their figures into the page."""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from pathlib import Path

from fuzz.campaigns import CAMPAIGNS
from fuzz.fuzzers import Run

from hushsign.cli.options import integer
from tools.page import GeneratedPart

DEFAULT_SECONDS = 600
MAX_SECONDS = 7 * 24 * 3600
HEAD = "| Campaign | Seconds | Executions | Lines reached | Findings |\n|:--|--:|--:|--:|--:|"


def row(name, seconds, run):
    reached = f"{len(run.lines) - len(run.missed)} of {len(run.lines)}"
    return f"| `{name}` | {seconds:,} | {run.executions:,} | {reached} | {len(run.findings)} |"


def table(page, rows):
    """The table in the text of the page, with `rows` in place of those of the same campaigns."""
    earlier = re.findall(r"^\| `[\w-]+` \| \d.*", page, re.MULTILINE)
    latest = {line.split("`")[1]: line for line in earlier + rows}
    return "\n".join([HEAD, *(latest[name] for name in CAMPAIGNS if name in latest)])


def fuzz(campaign, seconds, out):
    """The builds share the time. Each run starts from the seeds, with a random seed of its own."""
    limit = f"-max_total_time={ceil(seconds / len(campaign.builds))}"
    fuzzers = (campaign.fuzzer(build, out / build) for build in campaign.builds)
    run = Run.total([fuzzer.run(limit) for fuzzer in fuzzers])
    missed = "".join(f"{file}:{line} in {function}\n" for file, function, line in run.missed)
    (out / "missed-lines").write_text(missed)
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=integer(1, MAX_SECONDS), default=DEFAULT_SECONDS)
    parser.add_argument("--only", nargs="+", choices=CAMPAIGNS, default=CAMPAIGNS)
    options = parser.parse_args()
    part = GeneratedPart(options.page, "fuzz")

    failed = False
    print(HEAD, flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = {
            name: pool.submit(fuzz, CAMPAIGNS[name], options.seconds, options.out / name)
            for name in dict.fromkeys(options.only)
        }
        try:
            for name, job in jobs.items():
                line = row(name, options.seconds, run := job.result())
                part.replace(table(options.page.read_text("utf-8"), [line]))
                print(line, *run.findings, sep="\n", flush=True)
                failed |= bool(run.findings)
        finally:
            pool.shutdown(cancel_futures=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
