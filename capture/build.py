"""Builds firmware and native helpers on demand, into a cache keyed by sources and compiler."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from filelock import FileLock

from hushsign.capture.cache import cached, digest
from hushsign.capture.chips import BOARDS, LARGE_RAM_BOARD, REAL_BOARDS
from hushsign.capture.config import SETS, SHARE_COUNTS, STRATEGIES, Config
from hushsign.capture.errors import BuildError, DoesNotFitError
from hushsign.capture.toolchain import CROSS_COMPILER, run_tool, tool_version

# The checkout and the installed package both hold these folders beside capture/.
SOURCE_ROOT = Path(__file__).resolve().parent.parent
_SOURCE_FOLDERS = ("firmware", "masking", "gadgets", "shuffle")
GENERATED_FOLDER = "build"
"""Beside an image: its generated sources, under the names that its debug information gives."""
_SOURCE_SUFFIXES = {".c", ".h", ".S", ".inc", ".ld", ".mk", ".py"}
_NATIVE_FLAGS = ("-std=c11", "-O2", "-fPIC", "-shared", "-Wall", "-Wextra", "-Werror")
_KEPT_SOURCE_TREES = 2
_SHORTFALL = "shortfall.json"

# The bytes that are missing, by the linker's name for the memory.
Shortfall = dict[str, int]


@dataclass(frozen=True)
class Firmware:
    """A built image. `build_id` covers sources, compiler and `config`, whose memory is chosen."""

    config: Config
    build_id: str
    elf: Path
    hex: Path


def build_firmware(config: Config, trigger: str | None = None) -> Firmware:
    """Return the image for `config`; raise DoesNotFitError if the chip is too small.

    With `trigger`, the trigger marks that function of the library instead of each operation.
    """
    builder = Builder()
    outcome = builder.build(config, trigger)
    if isinstance(outcome, Firmware):
        return outcome
    missing = " and ".join(f"{count:,} bytes of {memory}" for memory, count in outcome.items())
    raise DoesNotFitError(
        f"{config} does not fit: {missing} are missing, stack included; "
        f"there is RAM for it {', or '.join(builder.alternatives(config))}",
        sum(outcome.values()),
    )


def build_fitting_firmware(config: Config) -> Firmware:
    """Build for the board of `config`, or for the large emulated part if that is too small.

    That part is an STM32F4, so it stands in for no other chip.
    """
    if config.chip.family != BOARDS[LARGE_RAM_BOARD].family:
        return build_firmware(config)
    outcome = Builder().build(config)
    if isinstance(outcome, Firmware):
        return outcome
    return build_firmware(replace(config, board=LARGE_RAM_BOARD))


def build_library_image(config: Config) -> Path:
    """Return the library linked on its own, with the strategy that the board would get."""
    return Builder().library_image(config)


def build_native(name: str, sources: Sequence[Path], flags: Sequence[str] = ()) -> Path:
    """Compile host C files into a shared library and return its path, for ctypes.

    Headers beside the sources count towards the cache key; `flags` follow the sources.
    """
    headers = sorted({header for source in sources for header in source.parent.glob("*.h")})
    contents = (path.read_bytes() for path in (*sources, *headers))
    key = digest([name, tool_version("cc"), *_NATIVE_FLAGS, *flags, *contents])
    library = f"lib{name}.so"

    def compile_into(out: Path) -> None:
        run_tool(["cc", *_NATIVE_FLAGS, "-o", library, *map(str, sources), *flags], out, name)

    return cached("native", key, compile_into) / library


class Builder:
    """Builds from the sources as they are now.

    make cannot handle spaces in paths, so it works in a copy of the sources and sees relative
    paths only. Objects stay there, to serve every board and control with the same processor.
    """

    def __init__(self) -> None:
        self._sources = {
            path.relative_to(SOURCE_ROOT): path.read_bytes()
            for folder in _SOURCE_FOLDERS
            for path in sorted((SOURCE_ROOT / folder).rglob("*"))
            if path.suffix in _SOURCE_SUFFIXES
        }
        self.key = digest(
            [tool_version(CROSS_COMPILER), *map(str, self._sources), *self._sources.values()]
        )

    def build(self, config: Config, trigger: str | None = None) -> Firmware | Shortfall:
        """Return the image with the fastest strategy that fits, or what the smallest lacks."""
        for candidate in _candidates(config):
            if shortfall := self._ram_shortfall(candidate):
                continue
            folder = self._goal("target", candidate, trigger or "")
            if not (shortfall := _read_shortfall(folder)):
                return Firmware(
                    candidate, folder.name, folder / "target.elf", folder / "target.hex"
                )
        return shortfall

    def library_image(self, config: Config) -> Path:
        """Return the ELF file of the library alone, which no board's memory limits."""
        *faster, smallest = _candidates(config)
        chosen = next((each for each in faster if not self._ram_shortfall(each)), smallest)
        return self._goal("library-image", chosen) / "target.elf"

    def alternatives(self, config: Config) -> list[str]:
        """Describe the changes, one at a time, after which `config` would have enough RAM."""
        automatic = replace(config, memory="auto")
        if config.memory == "fast" and self.has_ram(automatic):
            return ["with the memory strategy small"]
        found = []
        fewer = (replace(automatic, shares=n) for n in range(SHARE_COUNTS[0], config.shares))
        if fitting := list(takewhile(self.has_ram, fewer)):
            found.append(f"with {fitting[-1].shares} shares")
        smaller = (replace(automatic, set=number) for number in SETS if number < config.set)
        if fitting := list(takewhile(self.has_ram, smaller)):
            found.append(f"as ML-DSA-{fitting[-1].set}")
        larger = (board for board in REAL_BOARDS if BOARDS[board].ram_bytes > config.chip.ram_bytes)
        larger = (board for board in larger if BOARDS[board].has_rng or config.nonce != "direct")
        boards = [board for board in larger if self.has_ram(replace(automatic, board=board))]
        return [*found, f"on {' or '.join(boards or [LARGE_RAM_BOARD])}"]

    def has_ram(self, config: Config) -> bool:
        """Tell, without building the library, whether variables and stack fit the board."""
        return not self._ram_shortfall(_candidates(config)[-1])

    def _ram_shortfall(self, config: Config) -> Shortfall:
        return _read_shortfall(self._goal("layout", replace(config, control=None)))

    def _goal(self, goal: str, config: Config, trigger: str = "") -> Path:
        key = digest([repr(config), trigger, self.key])
        return cached(goal, key, lambda out: self._make(goal, config, trigger, key, out))

    def _copy_sources(self, tree: Path) -> None:
        for path, content in self._sources.items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_bytes(content)

    def _make(self, goal: str, config: Config, trigger: str, build_id: str, out: Path) -> None:
        tree = cached("sources", self.key, self._copy_sources, _KEPT_SOURCE_TREES)
        objects = f"{config.chip.cpu}-{config.set}-{config.profile}-{config.shares}-{config.memory}"
        objects += f"-{config.nonce}"
        variables = {
            "SET": config.set,
            "SHARES": config.shares,
            "PROFILE": config.profile,
            "MEMORY": config.memory,
            "NONCE": config.nonce,
            "BOARD": config.board,
            "CONTROL": config.control or "",
            "TRIGGER": trigger,
            "BUILD": objects,
            "BUILD_ID": build_id,
            "PYTHON": shlex.quote(sys.executable),
        }
        command = ["make", "-s", f"-j{os.cpu_count() or 1}", "-f", "firmware/target.mk", goal]
        command += [f"{name}={value}" for name, value in variables.items()]
        with FileLock(tree / f"{objects}.lock"):
            # A build that was killed may have left half an object, which make would trust.
            unfinished = tree / f"{objects}.unfinished"
            if unfinished.exists():
                shutil.rmtree(tree / objects, ignore_errors=True)
            unfinished.touch()
            shortfall = _link(command, tree, config)
            unfinished.unlink()
            (out / _SHORTFALL).write_text(json.dumps(shortfall))
            for product in (tree / objects).glob("target.*"):
                product.rename(out / product.name)
            for source in (tree / objects).rglob("*.[cS]") if goal != "layout" else ():
                kept = out / GENERATED_FOLDER / source.relative_to(tree / objects)
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, kept)


def _candidates(config: Config) -> list[Config]:
    possible = STRATEGIES if config.nonce == "fips" else STRATEGIES[:1]
    strategies = possible if config.memory == "auto" else [config.memory]
    return [replace(config, memory=strategy) for strategy in strategies]


def _link(command: list[str], tree: Path, config: Config) -> Shortfall:
    try:
        run_tool(command, tree, config)
    except BuildError as error:
        if not (found := re.findall(r"region `(\w+)' overflowed by (\d+) byte", error.log)):
            raise
        return {memory: int(missing) for memory, missing in found}
    return {}


def _read_shortfall(folder: Path) -> Shortfall:
    return dict(json.loads((folder / _SHORTFALL).read_text()))
