"""Check the toolchain, the scope and the target, and name a remedy for each failure.

It always looks for real hardware. It exits with 1 if a check fails.
"""

import argparse

import hushsign
from hushsign.cli import options
from hushsign.cli.status import Exit, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_common_options(parser)


def run(args: argparse.Namespace) -> Exit:
    findings = []
    for finding in hushsign.doctor(options.config_from(args)):
        findings.append(finding)
        if not args.json:
            print(f"{finding.status:9}{finding.check:13}{finding.detail}".rstrip(), flush=True)
            if finding.remedy:
                print(f"{'':9}{'remedy':13}{finding.remedy}", flush=True)
    ready = all(finding.status == "ok" for finding in findings)
    report(
        args,
        "ready for --hardware" if ready else "not ready for --hardware",
        {"ready": ready, "checks": [finding._asdict() for finding in findings]},
    )
    return Exit.OK if ready else Exit.FINDING
