"""The tool behind docs/timings.md."""

import shlex

import pytest
from dilithium_py.ml_dsa import ML_DSA_65

from hushsign.cli.main import build_parser
from tools import timings
from tools.timing_rows import COMMAND_ROWS, MESSAGES, ROWS, SEED, Run, command, python


def test_every_command_and_entry_point_has_a_row():
    assert timings.untimed(ROWS) == []
    others = [row for row in ROWS if row.name != "sign"]
    assert timings.untimed(others) == ["command sign", "python sign"]


def test_the_commands_parse():
    parser = build_parser()
    for row in COMMAND_ROWS:
        for run in row.runs if row.name != "--help" else ():
            assert parser.parse_args(shlex.split(run.code)).run.__module__.endswith(row.name)


@pytest.mark.parametrize(("attempts", "message"), MESSAGES.items())
def test_the_messages_take_as_many_attempts_as_the_table_says(monkeypatch, attempts, message):
    masks, expand = [], ML_DSA_65._expand_mask_vector
    monkeypatch.setattr(
        ML_DSA_65, "_expand_mask_vector", lambda *given: masks.append(given) or expand(*given)
    )
    ML_DSA_65.sign(ML_DSA_65.key_derive(SEED)[1], message, deterministic=True)
    assert len(masks) == attempts


def test_a_job_gets_its_inputs_and_a_failure_stops_the_run(tmp_path):
    timer = timings.Timer(tmp_path)
    row = python("load_public_key", "", ("PEM", "'pub.pem'"), then="assert hushsign.{}.set == 65")
    assert min(timer.measure(row, row.runs[0])) > 0
    row = command("mu", Run("missing", "--key pub.pem --in nothing"))
    with pytest.raises(SystemExit, match="exited with 2"):
        timer.measure(row, row.runs[0])
