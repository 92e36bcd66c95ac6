import csv
import json
from pathlib import Path

import pytest
from matplotlib.image import imread

import hushsign
from hushsign import timing
from hushsign.capture.emulator.board import emulate


@pytest.fixture(scope="module")
def benchmark():
    return hushsign.bench(65, shares=[2], signatures=4)


def test_the_steps_add_up_and_little_is_left_over(benchmark):
    assert [m.label for m in benchmark.measurements] == ["plain", "d=2"]
    for measurement in benchmark.measurements:
        assert sum(measurement.breakdown.values()) == measurement.one_attempt
        assert min(measurement.breakdown.values()) > 0
        assert measurement.breakdown["Other"] < measurement.one_attempt / 4


def test_the_cost_model_predicts_real_signatures(benchmark):
    for measurement in benchmark.measurements:
        assert measurement.sample.attempts > 1
        assert measurement.sample.predicted == pytest.approx(measurement.sample.mean, rel=0.01)


def test_two_shares_take_at_most_half_the_published_cycles(benchmark):
    masked = benchmark.measurements[1]
    assert masked.one_attempt <= sum(masked.published.values()) / 2


def test_only_the_masked_profile_draws_masks(benchmark):
    plain, masked = (m.randomness for m in benchmark.measurements)
    assert set(plain.values()) == {0}
    assert masked["Mask words generated"] > masked["RNG words read"] >= 8


def test_the_text_says_which_figures_are_modelled_and_which_published(benchmark):
    text = str(benchmark)
    assert all(part in text for part in ("kcycles, modelled", "d=2 published", "24,986.8"))


def test_json_csv_and_plot_hold_the_same_run(run, benchmark):
    result = run("bench --json --csv figures.csv --plot cost.png")
    masked = json.loads(result.out)["measurements"][1]
    assert masked["one_attempt"] == benchmark.measurements[1].one_attempt
    rows = csv.DictReader(Path("figures.csv").read_text().splitlines())
    totals = {
        (row["shares"], row["source"]): row["value"] for row in rows if row["name"] == "Total"
    }
    assert totals["2", "modelled"] == str(masked["one_attempt"])
    assert totals["2", "published"] == "24986800"
    assert imread("cost.png").std() > 0.05


def test_hardware_reports_the_totals_of_the_cycle_counter(benchmark, monkeypatch):
    monkeypatch.setattr(timing, "connect", emulate)
    on_hardware = hushsign.bench(65, profile="plain", hardware=True, signatures=4)
    (measured,), modelled = on_hardware.measurements, benchmark.measurements[0]
    assert (measured.source, measured.breakdown, measured.mean_signature) == ("measured", {}, None)
    assert (measured.one_attempt, measured.sample.mean) == (
        modelled.one_attempt,
        modelled.sample.mean,
    )
    assert "modelled" not in str(on_hardware)


def test_the_rng_only_control_takes_every_mask_from_the_rng(benchmark):
    generated = benchmark.measurements[1].randomness["Mask words generated"]
    control = hushsign.bench(65, control="rng-only").measurements[1]
    read = control.randomness["RNG words read"]
    assert control.randomness["Mask words generated"] == 0
    assert read == pytest.approx(generated, rel=0.05)
    assert control.one_attempt > max(53 * read, benchmark.measurements[1].one_attempt)


def test_what_does_not_fit_the_chip_runs_on_the_large_part():
    benchmark = hushsign.bench(65, shares=[8])
    assert [m.board for m in benchmark.measurements] == ["stm32f4", "emulated-large-ram"]
    assert "emulated-large-ram" in str(benchmark)
    eight_shares = benchmark.measurements[1]
    assert eight_shares.one_attempt <= sum(eight_shares.published.values()) / 2
