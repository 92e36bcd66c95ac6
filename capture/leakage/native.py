"""Builds and loads the engine's C half, whose types come from engine/interface.h."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from cffi import FFI

from hushsign.capture.native_build import build_native

LANES = 256
"""Traces in a full pass. A batch of any size works; multiples of this are fastest."""

_FOLDER = Path(__file__).with_name("engine")

ffi: Any = FFI()
ffi.cdef(re.sub(r"(?m)^#.*", "", (_FOLDER / "interface.h").read_text()))

constants: Any = ffi.dlopen(None)
"""The enumerators of the header; reading them needs no build."""


def lanes_for(traces: int) -> int:
    """Return the width of a pass. It costs the same however full, so small batches get half."""
    return LANES if traces > LANES // 2 else LANES // 2


@cache
def library(lanes: int, *, tuned: bool = True) -> Any:
    """Return the engine, by default compiled for this processor. Calls into it release the GIL."""
    # -fno-builtin keeps short vector loops from becoming calls of memcpy.
    flags = ["-O3", "-fopenmp-simd", "-fno-builtin", "-fno-semantic-interposition"]
    flags.append(f"-DLANES={lanes}")
    if tuned:
        flags.append("-march=native")
    return ffi.dlopen(str(build_native("leakage", sorted(_FOLDER.glob("*.c")), flags)))
