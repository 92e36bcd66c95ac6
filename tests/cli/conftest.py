from collections import namedtuple

import pytest

from hushsign.cli.main import main

Result = namedtuple("Result", "status out err")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs `hushsign` in this process, in an empty folder whose name has a space."""
    folder = tmp_path / "my files"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def run(line, *more):
        try:
            status = main([*line.split(), *map(str, more)])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run
