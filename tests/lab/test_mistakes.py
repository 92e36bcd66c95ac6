"""What a newcomer gets wrong, and ways in which a leak could pass unseen."""

import json
from pathlib import Path

import numpy as np
import pytest

import hushsign
from hushsign import Config, HushsignError

ARRAY = np.zeros((100, 3))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("sec-and", {"traces": 1e4}, "trace count must be an integer"),
        ("sec-and", {"traces": 1}, "too few traces"),
        ("sec-and", {"trace": 400}, "unknown option 'trace'"),
        ("sec-and", {"order": "2"}, "order must be 1 to 3"),
        ("sec-and", {"window": (0, 9)}, "must be range"),
        ("sec-and", {"window": range(9, 9)}, "not a run within"),
        ("sec-and", {"window": range(1)}, "every trace is the same"),
        ("sec-and", {"seed": -1}, "seed must be 0 to"),
        ("sec-and", {"noise": "1"}, "noise must be"),
        ("sec-and", {"workers": 0}, "workers must be 1 to"),
        ("sec-and", {"config": "masked"}, "must be a hushsign.Config"),
        ("sec-and", {"config": Config(control="variable-time")}, "changes only `ntt`"),
        ("ntt", {"config": Config(profile="masked", control="variable-time")}, "needs the profile"),
        ("sec-and", {"labels": [0, 1]}, "`labels` must name"),
        ("sec-and", {"shares": 3}, r"pass config=Config\(shares="),
        (ARRAY, {"config": np.arange(100) % 2}, "in `labels=`"),
        (ARRAY, {"labels": [None, 1] * 50}, "cannot read the labels"),
        (ARRAY, {"labels": [[0], [0, 1]]}, "cannot read the labels"),
        ("sec-and", {"fixed": np.zeros(4)}, "choose from zero"),
        (b"sign", {}, "not bytes"),
        (ARRAY, {}, "needs `labels`"),
        (ARRAY, {"labels": [1] * 100}, "needs two classes"),
        (np.eye(100, 99), {"labels": [0, 1] * 50}, "row 99 of the array"),
        (ARRAY, {"labels": [0, 1] * 50, "noise": 1}, "`noise` cannot apply"),
    ],
)
def test_a_wrong_argument_is_named(source, options, message):
    with pytest.raises(HushsignError, match=message):
        hushsign.tvla(source, **options)


def test_an_array_can_be_cut_short_like_a_file():
    traces = np.random.default_rng(0).normal(size=(400, 3))
    assert sum(hushsign.tvla(traces, labels=[0, 1] * 200, traces=200).class_sizes) == 200


def test_a_plot_of_unknown_format_is_refused(tmp_path):
    with pytest.raises(HushsignError, match="cannot write"):
        hushsign.record_trace("refresh").plot(tmp_path / "trace.xyz")


def test_neither_noise_nor_a_store_drops_the_checks(run):
    options = "ntt --control variable-time --traces 100 --window 1000:1500 --noise 1"
    assert run(f"capture {options} --out store").status == 0
    for line in (f"tvla {options}", "tvla store"):
        status, out, _ = run(line, "--json")
        report = json.loads(out)
        assert (status, report["leaks"], report["checks"][0]["passed"]) == (1, [], False)


def test_noise_gives_the_t_of_a_noisy_store_at_the_operations_own_sample(tmp_path):
    config, options = Config(control="no-masks"), {"traces": 600, "noise": 3}
    hushsign.capture_traces("sec-and", tmp_path / "s", config, window=range(50, 300), **options)
    (stored, *_) = hushsign.tvla(tmp_path / "s").leaks
    (direct, *_) = hushsign.tvla("sec-and", config, window=range(50, 300), **options).leaks
    assert (direct.t, direct.sources) == (pytest.approx(stored.t), stored.sources)
    assert direct.samples[0] == stored.samples[0] + 50


def test_a_store_named_like_its_operation_is_not_passed_over(run):
    assert run("capture refresh --control no-masks --traces 200 --out refresh").status == 0
    status, _, err = run("tvla refresh")
    assert (status, "write ./refresh" in err) == (2, True)
    assert run("tvla ./refresh").status == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("leakage nothing", "no row matches"),
        ("leakage --quick whole/*", "no row matches"),
        ("leakage --merge", "needs --out"),
        ("leakage --max-traces 0", "from 1 to"),
        ("leakage --seed 18446744073709551616", "from 0 to"),
        ("leakage --out file", "need a folder"),
        ("leakage --out . --merge", "does not hold results"),
    ],
)
def test_the_table_refuses_before_it_runs(run, line, message):
    Path("file").touch()
    Path("leakage-results.json").write_text('{"random/sec-and/d2": {"outcome": "no leak"}}')
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
