"""Compiles the lab's own C, for its hot loops, into shared libraries in the cache."""

from collections.abc import Sequence
from pathlib import Path

from hushsign.capture.cache import cached, digest
from hushsign.capture.toolchain import HOST_COMPILER, compiler_macros, run_tool

_FLAGS = ("-std=c11", "-O2", "-fPIC", "-shared", "-Wall", "-Wextra", "-Werror")


def build_native(name: str, sources: Sequence[Path], flags: Sequence[str] = ()) -> Path:
    """Compile host C files into a shared library and return its path.

    Headers beside the sources count towards the cache key; `flags` follow the sources. Machines
    may share a cache, so the key also holds the processor that -march=native stands for.
    """
    headers = sorted({header for source in sources for header in source.parent.glob("*.h")})
    contents = (path.read_bytes() for path in (*sources, *headers))
    machine = compiler_macros(HOST_COMPILER, *(flag for flag in flags if flag.startswith("-m")))
    key = digest([name, machine, *_FLAGS, *flags, *contents])
    library = f"lib{name}.so"

    def compile_into(out: Path) -> None:
        run_tool([HOST_COMPILER, *_FLAGS, "-o", library, *map(str, sources), *flags], out, name)

    return cached("native", key, compile_into) / library
