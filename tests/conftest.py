import os
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

from hushsign.cli.main import main

Result = namedtuple("Result", "status out err")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def vectors():
    """The folder of published test vectors: acvp/, rfc9881/ and xkcp/."""
    folder = os.environ.get("HUSHSIGN_VECTORS")
    if not folder:
        pytest.skip("HUSHSIGN_VECTORS does not name the folder of test vectors")
    if not Path(folder).is_dir():
        pytest.fail(f"HUSHSIGN_VECTORS names {folder}, which is not a folder")
    return Path(folder).resolve()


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
