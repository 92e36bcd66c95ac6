"""Run every attack and its control, and rewrite the figures of the attacks page."""

import argparse
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

import hushsign
from hushsign.analysis.attacks.plot import plot_attacks
from hushsign.analysis.attacks.result import AttackResult, needed
from hushsign.attacks import NOISE
from tools.page import GeneratedPart

# A control that gets this share of the coefficients right has learnt something.
CONTROL_LIMIT = 0.25


class Run(NamedTuple):
    attack: str
    profile: str
    shares: int
    traces: int
    polynomials: int
    order: int | None = None
    wrong_challenges: bool = False
    noise: float = NOISE

    @property
    def config(self) -> hushsign.Config:
        return hushsign.Config(shares=self.shares, profile=self.profile)

    @property
    def name(self) -> str:
        shares = f", d = {self.shares}" if self.shares > 1 else ""
        return f"{self.profile}{shares}: {self.attack}"

    def run(self) -> AttackResult:
        result = hushsign.attack(
            self.attack,
            self.config,
            traces=self.traces,
            polynomials=self.polynomials,
            noise=self.noise,
            order=self.order,
            wrong_challenges=self.wrong_challenges,
        )
        print(result, end="\n\n", flush=True)
        return result


TWO_SHARES = Run("higher-order", "masked", 2, 16_384, 5)
FORECAST_FROM = 512
ATTACKS = (
    Run("cpa", "plain", 1, 512, 5),
    Run("template", "plain", 1, 128, 5),
    Run("template", "leveled", 2, 128, 5),
    TWO_SHARES,
    Run("higher-order", "masked", 3, 32_768, 1),
    Run("higher-order", "hardened", 2, 131_072, 1),
)
# Not in the plot, whose curves have equal noise.
NOISIER = (
    Run("template", "plain", 1, 1024, 1, noise=8),
    Run("template", "leveled", 2, 1024, 1, noise=8),
)
CONTROLS = (
    Run("cpa", "plain", 1, 512, 1, wrong_challenges=True),
    Run("template", "leveled", 2, 128, 1, wrong_challenges=True),
    Run("higher-order", "masked", 2, 8192, 1, order=1),
    Run("higher-order", "masked", 3, 8192, 1, order=2),
    Run("higher-order", "hardened", 2, 8192, 1, order=1),
    Run("higher-order", "hardened", 2, 8192, 1, wrong_challenges=True),
)


@cache
def mean_signature(config: hushsign.Config) -> int:
    benchmark = hushsign.bench(config.set, shares=[config.shares], profile=config.profile)
    cycles = benchmark.measurements[-1].mean_signature
    assert cycles is not None  # the emulator always models it
    return cycles


def right(result: AttackResult) -> str:
    return f"{result.measured[-1].right:,} of {result.s1.size:,}"


def outcome(result: AttackResult) -> str:
    if result.recovered:
        return f"{result.traces_needed:,}, measured"
    if forecast := needed(result.extrapolated, result.s1.size):
        return f"not reached; {forecast:,}, extrapolated"
    return "not reached" + " in the extrapolation either" * bool(result.extrapolated)


def tables(
    results: dict[Run, AttackResult], controls: dict[Run, AttackResult], early: AttackResult
) -> str:
    attacks = [
        {
            "Signer and attack": run.name,
            "Noise": f"{run.noise:g}",
            "Traces": f"{run.traces:,}",
            "Coefficients right": right(result),
            "Traces to get all right": outcome(result),
            "Forgery accepted": "yes" if result.forgery else "no",
            "Mean signature, kcycles": f"{mean_signature(run.config) / 1000:,.0f}",
        }
        for run, result in results.items()
    ]
    failures = [
        {
            "Control": run.name,
            "Option": f"`--order {run.order}`" if run.order else "`--wrong-challenges`",
            "Traces": f"{run.traces:,}",
            "Coefficients right": right(result),
        }
        for run, result in controls.items()
    ]
    measured, forecast = dict(results[TWO_SHARES].measured), dict(early.extrapolated)
    check = [
        {f"{TWO_SHARES.name}, right after": name}
        | {f"{count:,}": f"{counts[count]:,}" for count in measured if count in forecast}
        for name, counts in (
            (f"Extrapolated from {FORECAST_FROM} traces", forecast),
            ("Measured", measured),
        )
    ]
    return "\n\n".join(
        tabulate(rows, "keys", "github", disable_numparse=True)
        for rows in (attacks, failures, check)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page
    part = GeneratedPart(page, "attacks")

    results = {run: run.run() for run in ATTACKS + NOISIER}
    controls = {run: run.run() for run in CONTROLS}
    early = TWO_SHARES._replace(traces=FORECAST_FROM).run()
    plot_attacks(
        {run.name: results[run] for run in ATTACKS},
        {run.name: mean_signature(run.config) for run in ATTACKS},
        f"ML-DSA-65, emulated, with Gaussian noise of {NOISE:g} bits on each sample",
        page.with_suffix(".png"),
    )
    part.replace(tables(results, controls, early))

    problems = [
        f"No forgery: {results[run].title}"
        for run in ATTACKS
        if run.profile == "plain" and not results[run].forgery
    ]
    problems += [
        f"The control does not fail: {result.title}"
        for result in controls.values()
        if result.success_rate > CONTROL_LIMIT
    ]
    print("\n".join(problems) or f"plain is broken, the controls fail, and {page} is up to date.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
