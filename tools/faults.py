"""Run the whole fault campaign with its control, and write its figures into the page."""

import argparse
import sys
from pathlib import Path

from tabulate import tabulate

import hushsign
from hushsign.capture.faults.judge import NOT_WIPED
from hushsign.capture.faults.report import FaultReport
from tools.page import GeneratedPart, compiler

PARAMETER_SET = 44
SAMPLES = 10_000
CONTROL_SAMPLES = 1000
CONTROL_CASES = ("sign/hedged", "reject-[rz]*/deterministic", "verify/*")


def section(title: str, report: FaultReport) -> str:
    print(report.config, report.table(), sep="\n\n", end="\n\n", flush=True)
    causes = tabulate(report.reasons().items(), ["By cause", "Faults"], "pipe", intfmt=",")
    build = f"{report.config}, built by {compiler()}, with seed {report.seed}."
    blocks = [f"### {title}", build, report.table("pipe"), causes]
    unwiped = {each.function for each in report.injections if each.reason == NOT_WIPED}
    if unwiped:
        names = ", ".join(f"`{name}`" for name in sorted(unwiped))
        blocks.append(f"The faults that left the output unwiped struck {names}.")
    return "\n\n".join(blocks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page
    part = GeneratedPart(page, "faults")

    config = hushsign.Config(PARAMETER_SET, profile="hardened")
    hardened = hushsign.faults(config, samples=SAMPLES, skips=True)
    sections = [section("`hardened`", hardened)]
    config = hushsign.Config(PARAMETER_SET, profile="plain")
    control = hushsign.faults(config, CONTROL_CASES, samples=CONTROL_SAMPLES, skips=True)
    sections.append(section("`plain`, the control", control))
    part.replace("\n\n".join(sections))

    problems = [f"Dangerous: {each}" for each in hardened.dangerous]
    problems += [
        f"The control shows no dangerous outcome in {name}"
        for name, counts in control.counts().items()
        if not counts["dangerous"]
    ]
    print("\n".join(problems) or f"None is dangerous, the control fires, and {page} is up to date.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
