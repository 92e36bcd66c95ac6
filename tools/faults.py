"""Run the whole fault campaign with its control, and write its figures into the page."""

import argparse
import sys
from pathlib import Path

import hushsign
from hushsign.capture.faults.report import FaultReport
from tools.page import GeneratedPart

PARAMETER_SET = 44
SAMPLES = 10_000
CONTROL_SAMPLES = 1000
CONTROL_CASES = ("sign/hedged", "reject-[rz]*/deterministic", "verify/*")


def section(title: str, report: FaultReport) -> str:
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in report.reasons().items())
    print(report.config, report.table(), sep="\n\n", end="\n\n", flush=True)
    return f"### {title}\n\n{report.config}.\n\n{report.table('pipe')}\n\nBy cause: {reasons}.\n"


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
    part.replace("\n".join(sections))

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
