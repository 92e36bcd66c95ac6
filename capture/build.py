"""Builds firmware and native helpers on demand, into a cache keyed by sources and compiler."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from hushsign.capture.config import LARGE_RAM_BOARD, Config
from hushsign.capture.errors import BuildError, DoesNotFitError

# The checkout and the installed package both hold these folders beside capture/.
SOURCE_ROOT = Path(__file__).resolve().parent.parent
_SOURCE_FOLDERS = ("firmware", "masking", "gadgets", "shuffle")
_SOURCE_SUFFIXES = {".c", ".h", ".S", ".inc", ".ld", ".mk", ".py"}

CROSS_COMPILER = "arm-none-eabi-gcc"
_INSTALL_COMMANDS = {
    CROSS_COMPILER: (
        "sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "brew install --cask gcc-arm-embedded",
    ),
    "cc": ("sudo apt-get install build-essential", "xcode-select --install"),
    "make": ("sudo apt-get install make", "xcode-select --install"),
}
_NATIVE_FLAGS = ("-std=c11", "-O2", "-fPIC", "-shared", "-Wall", "-Wextra", "-Werror")


@dataclass(frozen=True)
class Firmware:
    """A built image. `build_id` covers sources, compiler and configuration."""

    config: Config
    build_id: str
    elf: Path
    hex: Path


def cache_directory() -> Path:
    """Return the folder for build products: HUSHSIGN_CACHE, or the user's cache folder."""
    return Path(os.environ.get("HUSHSIGN_CACHE") or user_cache_path("hushsign")).absolute()


def cached(kind: str, key: str, produce: Callable[[Path], None]) -> Path:
    """Return the cache folder for `key`, which `produce` fills the first time.

    The folder appears whole or not at all, and concurrent callers produce it once.
    """
    folder = cache_directory() / kind / key
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{key}.lock"):
            if not folder.is_dir():
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    product = Path(scratch, key)
                    product.mkdir()
                    produce(product)
                    product.rename(folder)
    except OSError as error:
        raise BuildError(f"cannot fill the build cache (set HUSHSIGN_CACHE): {error}") from error
    return folder


def digest(parts: Iterable[bytes | str]) -> str:
    """Return a cache key that changes with any of the parts."""
    state = hashlib.sha256()
    for part in parts:
        state.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return state.hexdigest()[:16]


def build_firmware(config: Config) -> Firmware:
    """Return the image for `config`; raise DoesNotFitError if the chip is too small."""
    sources = {
        path.relative_to(SOURCE_ROOT): path.read_bytes()
        for folder in _SOURCE_FOLDERS
        for path in sorted((SOURCE_ROOT / folder).rglob("*"))
        if path.suffix in _SOURCE_SUFFIXES
    }
    build_id = digest(
        [repr(config), _version(CROSS_COMPILER), *map(str, sources), *sources.values()]
    )
    folder = cached("firmware", build_id, lambda out: _make(config, build_id, sources, out))
    if (folder / "overflow.txt").exists():
        raise _does_not_fit(config, (folder / "overflow.txt").read_text())
    return Firmware(config, build_id, folder / "target.elf", folder / "target.hex")


def build_fitting_firmware(config: Config) -> Firmware:
    """Build for the board of `config`, or for the large emulated part if that is too small."""
    try:
        return build_firmware(config)
    except DoesNotFitError:
        return build_firmware(replace(config, board=LARGE_RAM_BOARD))


def build_native(name: str, sources: Sequence[Path], flags: Sequence[str] = ()) -> Path:
    """Compile host C files into a shared library and return its path, for ctypes.

    Headers beside the sources count towards the cache key; `flags` follow the sources.
    """
    headers = sorted({header for source in sources for header in source.parent.glob("*.h")})
    contents = (path.read_bytes() for path in (*sources, *headers))
    key = digest([name, _version("cc"), *_NATIVE_FLAGS, *flags, *contents])
    library = f"lib{name}.so"

    def compile_into(out: Path) -> None:
        _run(["cc", *_NATIVE_FLAGS, "-o", library, *map(str, sources), *flags], out, name)

    return cached("native", key, compile_into) / library


def _make(config: Config, build_id: str, sources: dict[Path, bytes], out: Path) -> None:
    # make cannot handle spaces in paths, so it works on a copy and sees relative ones only.
    tree = out / "tree"
    for path, content in sources.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_bytes(content)
    variables = {
        "SET": config.set,
        "SHARES": config.shares,
        "PROFILE": config.profile,
        "BOARD": config.board,
        "CONTROL": config.control or "",
        "BUILD": "build",
        "BUILD_ID": build_id,
        "PYTHON": shlex.quote(sys.executable),
    }
    command = ["make", "-s", f"-j{os.cpu_count() or 1}", "-f", "firmware/target.mk", "target"]
    try:
        _run([*command, *(f"{name}={value}" for name, value in variables.items())], tree, config)
    except BuildError as error:
        if not _overflows(error.log):
            raise
        (out / "overflow.txt").write_text(error.log)
    else:
        for product in ("target.elf", "target.hex"):
            (tree / "build" / product).rename(out / product)
    shutil.rmtree(tree)


def _overflows(log: str) -> dict[str, int]:
    found = re.findall(r"region `(\w+)' overflowed by (\d+) byte", log)
    return {region: int(missing) for region, missing in found}


def _does_not_fit(config: Config, log: str) -> DoesNotFitError:
    overflows = _overflows(log)
    missing = " and ".join(f"{count:,} bytes of {region}" for region, count in overflows.items())
    return DoesNotFitError(
        f"{config} does not fit: {missing} are missing, stack included; "
        f"use fewer shares or the board {LARGE_RAM_BOARD}",
        sum(overflows.values()),
    )


@cache
def _version(tool: str) -> str:
    return _run([tool, "--version"], SOURCE_ROOT, "anything")


def _run(command: list[str], directory: Path, product: object) -> str:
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
        cause = re.search(r"^.*(error|undefined|\*\*\*).*$", result.stdout, re.M | re.I)
        summary = cause[0] if cause else f"{tool} exited with status {result.returncode}"
        raise BuildError(f"cannot build {product}: {summary}", result.stdout)
    return result.stdout
