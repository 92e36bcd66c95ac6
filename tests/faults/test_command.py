import json
import re

import pytest

import hushsign


def test_plain_fails_and_names_the_line(run):
    result = run("faults sign/hedged --set 44 --profile plain --samples 40")
    assert result.status == 1
    assert re.search(r"wrong signature after .* in \w+ \(firmware/\S+:\d+\)", result.out)


def test_hardened_passes_and_repeats_on_any_number_of_threads(run):
    status, out, _ = run("faults sign/* verify/no-key --set 44 --samples 66 --workers 3 --json")
    result = json.loads(out)
    total = result["counts"]["total"]
    assert (status, result["dangerous"], sum(total.values())) == (0, [], 66)
    assert min(total["harmless"], total["detected"], total["crash"]) > 0
    assert sum(result["counts"]["verify/no-key"].values()) == 2
    again = hushsign.faults(hushsign.Config(44), ["sign/*", "verify/no-key"], samples=66, workers=1)
    assert again.to_dict() == result


def test_the_skips_run_in_small_memory(run):
    line = "faults verify/extra-byte --set 44 --profile plain --memory small --skips --samples 0"
    assert "forgery accepted after skip" in run(line).out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nothing", "no case matches"),
        ("--samples 0", "ask for"),
        ("--samples 1000001", "0 to 1,000,000"),
        ("--seed -1", "the seed"),
        ("--hardware", "unrecognized"),
    ],
)
def test_bad_requests_are_refused(run, line, cause):
    status, out, error = run(f"faults {line}")
    assert (status, out) == (2, "")
    assert cause in error


@pytest.mark.parametrize(
    "options", [{"config": "sign/*"}, {"cases": []}, {"samples": 1.5}, {"workers": 0}]
)
def test_python_arguments_are_checked(options):
    with pytest.raises(hushsign.HushsignError):
        hushsign.faults(**options)
