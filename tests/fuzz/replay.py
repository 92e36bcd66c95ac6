"""Gives files to a Python harness, without atheris: `python -m fuzz.replay NAME FILE...`."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    _, name, *files = sys.argv
    harness = importlib.import_module(f"fuzz.{name}")
    for file in files:
        harness.check(Path(file).read_bytes())
