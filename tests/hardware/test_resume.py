"""Emulated captures that are killed, interrupted or run out of disk."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zarr

import hushsign
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.store import Tile, read_store
from hushsign.capture.store_writer import create_store, fill_store

OPTIONS = "sec-and --traces 1600 --noise 2"
# Sends itself a signal once the n-th file that it watches is written, but not yet in place.
VICTIM = """
import os, pathlib, sys
from hushsign.cli.main import main

number, watched, count, *line = sys.argv[1:]
replace, seen = pathlib.Path.replace, []

def replace_late(draft, path):
    if path.match(watched):
        seen.append(path)
        if len(seen) == int(count):
            os.kill(os.getpid(), int(number))
    return replace(draft, path)

pathlib.Path.replace = replace_late
sys.exit(main(line))
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    path = tmp_path_factory.mktemp("resume") / "s"
    hushsign.capture_traces("sec-and", path, traces=1600, noise=2.0)
    return read_store(path).traces[:, :]


def check_resumes(run, undisturbed, kept):
    traces = read_store(Path("s")).traces
    assert traces.shape[0] in kept
    assert np.array_equal(traces[:, :], undisturbed[: traces.shape[0]])
    assert run(f"capture {OPTIONS} --out s --resume").status == 0
    assert np.array_equal(read_store(Path("s")).traces[:, :], undisturbed)
    assert not list(Path("s").rglob("*.partial"))


@pytest.mark.parametrize(
    ("number", "watched", "count", "kept"),
    [
        (signal.SIGKILL, "s/traces/c/*/0", 2, [512]),
        (signal.SIGKILL, "s/zarr.json", 3, [1024]),
        (signal.SIGINT, "s/traces/c/*/0", 2, [1024]),
    ],
)
def test_a_signal_in_the_middle_of_a_write(run, undisturbed, number, watched, count, kept):
    line = f"{int(number)} {watched} {count} capture {OPTIONS} --out s"
    victim = subprocess.run([sys.executable, "-c", VICTIM, *line.split()], capture_output=True)
    assert victim.returncode == (130 if number == signal.SIGINT else -number)
    assert (b"--resume continues" in victim.stderr) == (number == signal.SIGINT)
    check_resumes(run, undisturbed, kept)


@pytest.mark.parametrize(("watched", "count"), [("s/traces/c/*/*", 2), ("s/*.partial", 2)])
def test_a_disk_that_fills_up(run, undisturbed, monkeypatch, watched, count):
    write_bytes, seen = Path.write_bytes, []

    def write_until_full(draft, content):
        seen.extend([draft] * draft.match(watched))
        if len(seen) >= count:
            write_bytes(draft, b"half")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write_bytes(draft, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        status, _, err = run(f"capture {OPTIONS} --out s")
    assert (status, "No space left" in err, "holds 512 of 1,600 traces" in err) == (2, True, True)
    assert "1,088 traces that the capture stopped short of" in run("tvla s").out
    check_resumes(run, undisturbed, [512])


def test_only_the_same_capture_may_resume(run):
    line = "capture sec-and --traces 20 --out s --resume"
    assert run(line).status == run(line).status == 0
    for options, message in [
        ("--traces 21", "traces was 20 and is now 21"),
        ("--shares 3", "shares was 2 and is now 3"),
        ("--window 0:5", "window was"),
        ("--hardware", "hardware was False"),
    ]:
        err = run(f"{line} {options}").err
        assert (message in err, "--resume continues" in err) == (True, False)
    zarr.open_group("s").attrs["firmware_sha256"] = "0"
    assert "firmware_sha256 was 0" in run(line).err
    zarr.open_group("s").attrs["format_version"] = 2
    assert "format version 2" in run(line).err


def test_a_second_capture_leaves_the_store_to_the_first(run, undisturbed, monkeypatch):
    tiles, refusals = EmulatedCampaign.tiles, []

    def tiles_with_a_rival(*args):
        for tile in tiles(*args):
            refusals.extend(
                run(f"capture {OPTIONS} --out s {more}").err for more in ("", "--resume")
            )
            yield tile

    monkeypatch.setattr(EmulatedCampaign, "tiles", tiles_with_a_rival)
    assert run(f"capture {OPTIONS} --out s").status == 0
    assert all("already exists" in refusal for refusal in refusals[::2])
    assert ["another capture is writing" in refusal for refusal in refusals[1::2]] == [True] * 4
    assert np.array_equal(read_store(Path("s")).traces[:, :], undisturbed)


def test_traces_of_zeros_are_not_taken_for_lost_ones(tmp_path):
    create_store(tmp_path / "s", np.zeros(4, np.uint8), 3, 2, {})
    fill_store(tmp_path / "s", lambda first: [Tile(first, 0, np.zeros((4, 3), np.int16))])
    assert read_store(tmp_path / "s").traces[:, :].tolist() == [[0] * 3] * 4


def test_resume_leaves_other_folders_alone(run):
    Path("notes").mkdir()
    Path("notes/draft.partial").touch()
    zarr.save_group("theirs", traces=np.ones((2, 2)), labels=np.arange(2))
    assert "notes is not a trace store" in run("capture sec-and --out notes --resume").err
    assert "hushsign did not capture it" in run("capture sec-and --out theirs --resume").err
    assert Path("notes/draft.partial").exists()
