"""A short, seeded run of every harness, and the planted bugs that the same run must find."""

import importlib.util
import subprocess

import pytest
from fuzz.campaigns import CAMPAIGNS, PYTHON
from fuzz.fuzzers import ROOT, Run
from fuzz.main import row, table

MIN_COVERAGE = 0.9
BUGS = [(name, bug) for name, campaign in CAMPAIGNS.items() for bug in campaign.bugs]


def prepare(name):
    campaign = CAMPAIGNS[name]
    if PYTHON in campaign.builds:
        if importlib.util.find_spec("atheris") is None:
            pytest.skip("atheris has no wheel for this platform")
    elif subprocess.run([ROOT / "tools/setup-fuzzing.sh", "--check"], check=False).returncode:
        pytest.skip("libFuzzer is missing: tools/setup-fuzzing.sh installs it")
    # Mutations that copy compared values would copy addresses too, which differ from run to run.
    return campaign, ("-seed=1", "-use_cmp=0", f"-runs={campaign.short_run}")


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_a_short_run_reaches_the_parsers_and_finds_nothing(name, tmp_path):
    campaign, flags = prepare(name)
    run = Run.total(
        [campaign.fuzzer(each, tmp_path / each).run(*flags) for each in campaign.builds]
    )
    assert run.findings == []
    assert run.executions == campaign.short_run * len(campaign.builds)
    assert len(run.missed) <= (1 - MIN_COVERAGE) * len(run.lines), run.missed
    # A renamed parser must not drop out of the count unnoticed.
    assert campaign.unseen(run.lines) == []


@pytest.mark.parametrize(("name", "bug"), BUGS)
def test_a_short_run_finds_a_planted_bug(name, bug, tmp_path):
    campaign, flags = prepare(name)
    build, planted = campaign.bugs[bug]
    fuzzer = campaign.fuzzer(build, tmp_path, planted)
    run = fuzzer.run(*flags)
    (finding,) = run.findings
    assert planted.symptom in finding
    # libFuzzer first runs the empty input and the seeds, none of which may show the bug.
    assert run.executions > 1 + len(list(fuzzer.seeds()))


def test_the_page_keeps_the_rows_of_campaigns_that_did_not_run():
    lines = {("a.c", "f", 1): True, ("a.c", "f", 2): False}
    earlier = table(
        "", [row("replies", 600, Run(1234, [], lines)), row("commands", 9, Run(1, [], lines))]
    )
    page = f"# Title\n\n{earlier}\n\n| `commands` | Words |\n"
    later = table(page, [row("commands", 600, Run(5, ["overflow"], lines))])
    assert later.splitlines()[2:] == [
        "| `commands` | 600 | 5 | 1 of 2 | 1 |",
        "| `replies` | 600 | 1,234 | 1 of 2 | 0 |",
    ]
