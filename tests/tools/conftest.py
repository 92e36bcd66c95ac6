import shutil
from pathlib import Path

import pytest


@pytest.fixture
def docs(tmp_path):
    """A copy of the manual, for the tools to write."""
    return shutil.copytree(Path(__file__).parents[2] / "docs", tmp_path / "docs")
