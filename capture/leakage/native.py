"""Builds and loads the engine's C half, whose types come from engine/interface.h."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from cffi import FFI

from hushsign.capture.build import build_native, digest

LANES = 128
"""Traces in one pass. A batch of any size works, but a pass costs the same however full."""

_FOLDER = Path(__file__).with_name("engine")

ffi: Any = FFI()
ffi.cdef(re.sub(r"(?m)^#.*", "", (_FOLDER / "interface.h").read_text()))

constants: Any = ffi.dlopen(None)
"""The enumerators of the header; reading them needs no build."""


@cache
def library(lanes: int = LANES) -> Any:
    """Return the engine, compiled for this processor. Calls into it release the GIL."""
    from numpy.core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

    flags = [
        *("-O3", "-march=native", "-fopenmp-simd", "-fno-semantic-interposition"),
        f"-DLANES={lanes}",
        # Machines that share a cache must not share this build.
        f"-DBUILT_FOR={digest([str(__cpu_features__)])}",
    ]
    return ffi.dlopen(str(build_native("leakage", sorted(_FOLDER.glob("*.c")), flags)))
