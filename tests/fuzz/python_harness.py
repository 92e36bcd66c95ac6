"""Runs a Python harness under atheris: `python -m fuzz.python_harness NAME [libFuzzer's flags]`."""

import importlib
import sys

import atheris

if __name__ == "__main__":
    _, name, *flags = sys.argv
    with atheris.instrument_imports(include=["hushsign", "asn1crypto.core", "asn1crypto.parser"]):
        harness = importlib.import_module(f"fuzz.{name}")
    atheris.Setup([name, *flags], harness.check)
    atheris.Fuzz()
