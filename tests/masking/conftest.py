import subprocess
from functools import cache
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@pytest.fixture(scope="session")
def checks_program(tmp_path_factory):
    """Builds the C checks against the library: a sanitised host program, or a Cortex-M ELF."""

    @cache
    def build(cpu, parameter_set, shares, profile="masked", memory="fast"):
        out = tmp_path_factory.mktemp("checks")
        command = ["make", "-s", "-f", "tests/masking/checks.mk", "checks", f"OUT={out}"]
        settings = [f"CPU={cpu}", f"SET={parameter_set}", f"SHARES={shares}"]
        settings += [f"PROFILE={profile}", f"MEMORY={memory}"]
        subprocess.run(
            [*command, *settings, f"SANITIZE={int(cpu == 'host')}"], cwd=ROOT, check=True
        )
        return out / "checks"

    return build
