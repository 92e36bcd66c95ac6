import importlib.util
import random
import statistics
from collections import namedtuple
from pathlib import Path

import pytest

from hushsign.analysis.cycles import R0_CHECK, SAMPLE_Y, Z_CHECK, CostModel, Work, breakdown
from hushsign.analysis.cycles_published import published_breakdown
from hushsign.capture.parameters import PARAMETERS

Call = namedtuple("Call", "function start end")

TIMELINE = [
    Call("hs_profile_load_key", 10, 40),
    *(Call(SAMPLE_Y, 100 + 50 * column, 140 + 50 * column) for column in range(4)),
    *(Call(R0_CHECK, 500 + 20 * row, 520 + 20 * row) for row in range(4)),
    *(Call(Z_CHECK, 580 + 30 * column, 610 + 30 * column) for column in range(4)),
]


@pytest.mark.parametrize(("parameter_set", "repetitions"), [(44, 4.25), (65, 5.1), (87, 3.85)])
def test_expected_attempts_are_those_of_fips_204_table_1(parameter_set, repetitions):
    # The standard approximates the probabilities by exponentials, about 1% off.
    expected = Work.expected(PARAMETERS[parameter_set])
    assert expected.attempts == pytest.approx(repetitions, rel=0.015)


def test_expected_checks_match_a_simulated_loop():
    generator = random.Random(1)
    r0_passes, z_passes = (1 - 196.5 / 261_888) ** 256, (1 - 196.5 / 2**19) ** 256

    def signature():
        attempts, checks = 0, [0, 0]
        while True:
            attempts += 1
            for is_z in [False] * 6 + [True] * 5:
                checks[is_z] += 1
                if generator.random() > (z_passes if is_z else r0_passes):
                    break
            else:
                return attempts, *checks

    means = map(statistics.fmean, zip(*(signature() for _ in range(20_000)), strict=True))
    assert tuple(means) == pytest.approx(Work.expected(PARAMETERS[65]), rel=0.02)


def test_costs_are_read_off_a_timeline():
    model = CostModel.fit(1000, TIMELINE)
    assert model == CostModel(once=400, commitment=400, r0_check=20, z_check=30)
    assert model.cycles(Work.counted(PARAMETERS[44], TIMELINE)) == 1000
    assert model.cycles(Work(attempts=2, r0_checks=5, z_checks=4)) == 1420


def test_the_breakdown_accounts_for_every_cycle():
    steps = {step: cycles for step, cycles in breakdown(1000, TIMELINE).items() if cycles}
    assert steps == {
        "Key preparation": 30,
        "ExpandMask": 160,
        "z, r0, norm checks": 200,
        "Other": 610,
    }


def test_published_figures_exist_only_where_the_paper_has_them():
    totals = [sum(published_breakdown(65, shares).values()) for shares in (2, 4, 6, 8)]
    assert [round(total, -3) // 1000 for total in totals] == [24_987, 70_708, 131_252, 201_738]
    assert published_breakdown(65, 3) == published_breakdown(44, 2) == {}


def test_make_bench_flags_growth_above_two_percent():
    script = Path(__file__).parents[2] / "tools" / "benchmarks.py"
    spec = importlib.util.spec_from_file_location("benchmarks", script)
    benchmarks = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(benchmarks)
    page = (
        "\n## Set\n\n| Totals | d=2 | d=3 |\n|:--|--:|--:|\n| Sign | {} | {} |\n| Board | a | |\n"
    )
    documented = page.format("1,000.0", "2,000.0")
    assert benchmarks.regressions(documented, page.format("1,019.9", "900.0")) == []
    assert benchmarks.regressions(documented, page.format("1,000.0", "2,040.1")) == [
        "Set / Totals / Sign / d=3: 2,040.1, documented 2,000"
    ]
