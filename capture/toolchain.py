"""Runs the compilers and make, and says how to install them."""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from hushsign.capture.errors import BuildError

CROSS_COMPILER = "arm-none-eabi-gcc"
HOST_COMPILER = "cc"

# By the ID of /etc/os-release. Homebrew's arm-none-eabi-gcc formula has no newlib; the cask does.
_INSTALL_COMMANDS = {
    "debian": {
        CROSS_COMPILER: "sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        HOST_COMPILER: "sudo apt-get install build-essential",
        "make": "sudo apt-get install make",
    },
    "fedora": {
        CROSS_COMPILER: "sudo dnf install arm-none-eabi-gcc-cs arm-none-eabi-newlib",
        HOST_COMPILER: "sudo dnf install gcc",
        "make": "sudo dnf install make",
    },
    "arch": {
        CROSS_COMPILER: "sudo pacman -S arm-none-eabi-gcc arm-none-eabi-newlib",
        HOST_COMPILER: "sudo pacman -S gcc",
        "make": "sudo pacman -S make",
    },
    "darwin": {
        CROSS_COMPILER: "brew install --cask gcc-arm-embedded",
        HOST_COMPILER: "xcode-select --install",
        "make": "xcode-select --install",
    },
}
# Inherited flags, or the variables of a calling make, would change the product unseen.
_INHERITED = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH")
# The linker seldom says "error": its complaint is the line before collect2's summary.
_CAUSE = re.compile(
    r"^.*(\berror\b|undefined|not defined|No space left|\*\*\*|(?=\ncollect2:)).*$", re.M | re.I
)


@cache
def compiler_macros(compiler: str, *flags: str) -> str:
    """Return the predefined macros, which tell version, C library and processor features."""
    command = [compiler, *flags, "-dM", "-E", "-include", "string.h", "-x", "c", os.devnull]
    result = _run(command, Path(__file__).parent)
    if result.returncode == 0:
        return "".join(sorted(result.stdout.splitlines(keepends=True)))
    problem = "has no C library" if "string.h" in result.stdout else f"fails: {_cause(result)}"
    raise BuildError(f"{compiler} {problem}; {_install_advice(compiler)}", result.stdout)


def run_tool(command: list[str], directory: Path, product: object) -> str:
    """Return the command's output, or raise a BuildError that names `product`."""
    result = _run(command, directory)
    if result.returncode == 0:
        return result.stdout
    if command[0] in (CROSS_COMPILER, HOST_COMPILER):
        compiler_macros(command[0])  # Raises if the installation is at fault.
    raise BuildError(f"cannot build {product}: {_cause(result)}", result.stdout)


def run_make(
    makefile: str, goal: str, variables: Mapping[str, object], directory: Path, product: object
) -> None:
    """Make `goal` on every core, with this Python for the generators."""
    settings = {**variables, "PYTHON": shlex.quote(sys.executable)}
    command = ["make", "-s", f"-j{os.cpu_count() or 1}", "-f", makefile, goal]
    command += [f"{name}={value}".replace("$", "$$") for name, value in settings.items()]
    run_tool(command, directory, product)


def _run(command: list[str], directory: Path) -> subprocess.CompletedProcess[str]:
    tool = command[0]
    if shutil.which(tool) is None:
        raise BuildError(f"{tool} is not installed; {_install_advice(tool)}")
    return subprocess.run(
        command,
        cwd=directory,
        env={name: os.environ[name] for name in _INHERITED if name in os.environ} | {"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )


def _cause(result: subprocess.CompletedProcess[str]) -> str:
    found = _CAUSE.search(result.stdout)
    return found[0] if found else f"{result.args[0]} exited with status {result.returncode}"


def _install_advice(tool: str) -> str:
    systems: list[str] = [sys.platform]
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    for system in systems:
        if system in _INSTALL_COMMANDS:
            return f"run: {_INSTALL_COMMANDS[system][tool]}"
    return f"on Debian, the command is: {_INSTALL_COMMANDS['debian'][tool]}"
