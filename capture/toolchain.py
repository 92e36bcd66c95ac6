"""Runs the compilers and make."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from hushsign.capture.errors import BuildError

CROSS_COMPILER = "arm-none-eabi-gcc"
_INSTALL_COMMANDS = {
    CROSS_COMPILER: (
        "sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "brew install --cask gcc-arm-embedded",
    ),
    "cc": ("sudo apt-get install build-essential", "xcode-select --install"),
    "make": ("sudo apt-get install make", "xcode-select --install"),
}


@cache
def tool_version(tool: str) -> str:
    """Return what the tool says about itself."""
    return run_tool([tool, "--version"], Path(__file__).parent, "anything")


def run_tool(command: list[str], directory: Path, product: object) -> str:
    """Return the command's output, or raise a BuildError that names `product`."""
    tool = command[0]
    if shutil.which(tool) is None:
        debian, macos = _INSTALL_COMMANDS[tool]
        install = macos if sys.platform == "darwin" else debian
        raise BuildError(f"{tool} is not installed; run: {install}")
    # Inherited flags, or the variables of a calling make, would change the product unseen.
    environment = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
    result = subprocess.run(
        command,
        cwd=directory,
        env=environment | {"LC_ALL": "C"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if result.returncode != 0:
        cause = re.search(r"^.*(error|undefined|not defined|\*\*\*).*$", result.stdout, re.M | re.I)
        summary = cause[0] if cause else f"{tool} exited with status {result.returncode}"
        raise BuildError(f"cannot build {product}: {summary}", result.stdout)
    return result.stdout
