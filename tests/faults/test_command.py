import json
import re

import pytest

import hushsign
from hushsign.cli.main import main


def run(capsys, *arguments):
    status = main(["faults", "--set", "44", *arguments])
    return status, *capsys.readouterr()


def test_plain_fails_and_names_the_line(capsys):
    status, out, _ = run(capsys, "sign/hedged", "--profile", "plain", "--samples", "40")
    assert status == 1
    assert re.search(r"wrong signature after .* in \w+ \(firmware/\S+:\d+\)", out)


def test_hardened_passes_and_repeats_on_any_number_of_threads(capsys):
    arguments = ("sign/*", "verify/no-key", "--profile", "hardened", "--samples", "66", "--json")
    status, out, _ = run(capsys, *arguments, "--workers", "3")
    result = json.loads(out)
    total = result["counts"]["total"]
    assert (status, result["dangerous"], sum(total.values())) == (0, [], 66)
    assert min(total["harmless"], total["detected"], total["crash"]) > 0
    config = hushsign.Config(44, profile="hardened")
    assert hushsign.faults(config, arguments[:2], samples=66, workers=1).to_dict() == result


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nothing"], "no case matches"),
        (["--samples", "0"], "ask for"),
        (["--hardware"], "emulator"),
    ],
)
def test_bad_requests_are_refused(capsys, arguments, cause):
    status, out, error = run(capsys, *arguments)
    assert (status, out) == (2, "")
    assert cause in error
