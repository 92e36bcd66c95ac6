"""How the command behaves in a shell, whatever the subcommand."""

import errno
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest

import hushsign
from hushsign.cli.main import COMMANDS

HUSHSIGN = Path(sys.executable).with_name("hushsign")
MU = "mu --key pub.pem --in pub.pem"


@pytest.fixture(autouse=True)
def public_key(run):
    Path("pub.pem").write_bytes(hushsign.PrivateKey(65, bytes(32)).public_key.to_pem())


@pytest.fixture
def unread_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_json(run, command):
    result = run(command, "--help")
    assert (result.status, result.err) == (0, "")
    assert "--json" in result.out


def test_version(run):
    assert run("--version") == (0, f"hushsign {version('hushsign')}\n", "")


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", HUSHSIGN, "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "scipy", "matplotlib", "chipwhisperer", "cryptography"}


def test_a_closed_pipe_is_an_error_without_a_word(unread_pipe):
    result = subprocess.run([HUSHSIGN, *MU.split()], stdout=unread_pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"")


def test_an_error_that_cannot_be_printed_is_still_no_finding(unread_pipe):
    assert subprocess.run([HUSHSIGN, *MU.split(), "--in", "?"], stderr=unread_pipe).returncode == 2


def test_a_name_that_the_terminal_cannot_show_is_escaped():
    command = [HUSHSIGN, "keygen", "--out", "clé", "--pub", "pub", "--profile", "plain"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"cl\xe9" in output


def test_an_interrupt_is_one_line(run, monkeypatch):
    monkeypatch.setattr(hushsign, "compute_mu", raising(KeyboardInterrupt()))
    assert run(MU) == (130, "", "hushsign: interrupted\n")


def test_a_defect_is_not_passed_off_as_a_mistake_or_a_finding(run, monkeypatch):
    monkeypatch.setattr(hushsign, "compute_mu", raising(ValueError("shapes differ")))
    result = run(MU)
    assert result.status == 2
    assert result.err.startswith("Traceback")
    assert "internal error" in result.err


def test_a_read_only_folder_is_found_before_the_work(run, monkeypatch):
    # Permissions would not stop a test that runs as root.
    monkeypatch.setattr(tempfile, "TemporaryFile", raising(OSError(errno.EROFS, "Read-only")))
    monkeypatch.setattr(hushsign, "keygen", raising(AssertionError()))
    assert run("keygen --out key --pub pub") == (2, "", "hushsign: error: key: Read-only\n")
