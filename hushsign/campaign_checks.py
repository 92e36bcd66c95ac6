"""The checks that run beside the t-test of an emulated campaign, as a report states them."""

from collections.abc import Sequence

from hushsign.analysis.tvla.report import Check
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.checks import timing_violations, wrong_openings
from hushsign.capture.experiment import Experiment
from hushsign.capture.leakage import Violation
from hushsign.capture.operations.catalog import WHOLE

_UNPINNED_RUNS = 4
_VIOLATIONS_SHOWN = 3


def checks_of(campaign: EmulatedCampaign) -> tuple[Check, ...]:
    experiment = campaign.experiment
    shuffled = experiment.config.profile in ("hardened", "leveled")
    timing = check_constant_time(timing_violations(campaign), shuffled=shuffled)
    if has_transcript(experiment):
        return timing, check_openings(campaign, _UNPINNED_RUNS)
    return (timing,)


def has_transcript(experiment: Experiment) -> bool:
    """Whether the lab knows all that the operation may open."""
    return experiment.name in WHOLE and experiment.config.profile in ("hardened", "masked")


def check_constant_time(violations: Sequence[Violation], *, shuffled: bool = False) -> Check:
    clean = "no secret or mask reaches a branch, an address or a variable-time instruction"
    if shuffled:
        clean += "; shuffle orders reach addresses only"
    found = "; ".join(map(str, violations[:_VIOLATIONS_SHOWN]))
    return Check("constant time", not violations, found or clean)


def check_openings(campaign: EmulatedCampaign, runs: int) -> Check:
    wrong = next(wrong_openings(campaign, runs), None)
    return Check("openings", not wrong, wrong or f"{runs} unpinned runs open only what they may")
