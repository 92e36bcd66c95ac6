"""The tables of docs/kernels.md: the cycles of each kernel, and of each way to get c*s."""

import itertools
import re
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from hushsign.capture.emulator.harness import Argument, Harness
from hushsign.capture.parameters import PARAMETERS, N, Q
from hushsign.capture.sources import SOURCE_ROOT
from hushsign.capture.toolchain import run_make

CPUS = {"M4": "cortex-m4f", "M3": "cortex-m3"}
SIGNATURES = 50
# A hushsign_entropy that reads the registers of the STM32F4's RNG.
STM32F4_RNG = struct.pack("<6I", 0, 0, 0x5006_0804, 0x5006_0808, 0x01, 0x66)
WORK = {
    "hs_ntt_of": "one polynomial",
    "hs_inverse_ntt": "one polynomial",
    "hs_pointwise_product": "one term",
    "hs_row_product": "five terms",
    "hs_public_ntt_of": "variable time",
    "hs_public_inverse_ntt": "variable time",
    "hs_public_row_product": "six terms, variable time on the M3",
    "hs_unpack": "256 fields of 20 bits",
    "hs_keccak_permute": "",
    "hs_keccak_extract_bytes": "136 bytes",
    "hs_keccak_xor_bytes": "136 bytes",
    "hs_expand_a_row": "five polynomials",
    "hs_entropy_read": "1,000 words, RNG ready 53 cycles after each read",
}
PRODUCT_STEPS = ("load_key", "set_challenge", "r0_passes", "z_passes")
# Their own instructions check ranges and add the product, which every method needs.
CHECKS = ("load", "make_r0", "make_z")
# Not measured: a small-modulus NTT, and its product and inverse. docs/kernels.md has the sources.
SMALL_NTT_CYCLES = {"M4": (4456, 1740 + 4593), "M3": (5524 + 512, 2176 + 5563 + 512)}


class Products(NamedTuple):
    """Means over the same signatures."""

    attempts: float
    products: float
    cycles: float
    cycles_without_checks: float


def build(cpu: str, parameter_set: int, multiplier: str) -> tuple[Harness, int]:
    """Return the plain library in an emulator, and the size of its workspace."""
    out = Path("build", "kernels", f"{cpu}-{parameter_set}-{multiplier}")
    settings = {"CPU": cpu, "SET": parameter_set, "MULTIPLIER": multiplier, "PROFILE": "plain"}
    for goal in ("lib", str(out / "image.elf")):
        run_make(
            "tools/library_image.mk", goal, settings | {"OUT": out}, SOURCE_ROOT, "the library"
        )
    config = (SOURCE_ROOT / out / "include/hushsign_config.h").read_text()
    workspace_bytes = int(re.findall(r"WORKSPACE_BYTES (\d+)", config)[0])
    return Harness(SOURCE_ROOT / out / "image.elf", seed=1), workspace_bytes


def kernel_cycles(cpu: str) -> dict[str, int | None]:
    harness, _ = build(cpu, 65, "paired")
    polys = np.random.default_rng(0).integers(0, Q, (6, N), np.int32).tobytes()
    out = harness.allocate(polys)
    calls: dict[str, tuple[Argument, ...]] = {
        "hs_ntt_of": (out, polys),
        "hs_inverse_ntt": (polys,),
        "hs_pointwise_product": (out, polys, polys),
        "hs_row_product": (out, polys, polys),
        "hs_public_ntt_of": (out, polys),
        "hs_public_inverse_ntt": (polys,),
        "hs_public_row_product": (out, polys, polys),
        "hs_unpack": (out, polys, 20),
        "hs_keccak_permute": (out,),
        "hs_keccak_extract_bytes": (polys, out, 0, 136),
        "hs_keccak_xor_bytes": (out, polys, 0, 136),
        "hs_expand_a_row": (out, polys, 0),
        "hs_entropy_read": (STM32F4_RNG, out, 1000),
    }
    present = {function.name for function in harness.machine.image.functions}
    return {
        name: harness.call(name, *arguments).profile.cycles if name in present else None
        for name, arguments in calls.items()
    }


def product_cycles(cpu: str, parameter_set: int, multiplier: str) -> Products:
    harness, workspace_bytes = build(cpu, parameter_set, multiplier)
    sizes = (workspace_bytes, 8192, 8192)
    workspace, key, out = (harness.allocate(bytes(size)) for size in sizes)
    assert harness.call("hushsign_keygen", out, key, bytes(32), 0, workspace).value == 0
    totals = np.zeros(4)
    for number in range(SIGNATURES):
        result = harness.call(
            "hushsign_sign_mu", out, key, bytes([number] * 64), bytes(32), 0, workspace
        )
        assert result.value == 0
        functions = result.profile.functions
        steps = [functions[f"hs_profile_{step}"] for step in PRODUCT_STEPS]
        cycles = sum(step.inclusive for step in steps)
        checks = sum(functions[f"hs_multiplier_{name}"].exclusive for name in CHECKS)
        totals += steps[1].calls, steps[2].calls + steps[3].calls, cycles, cycles - checks
    return Products(*totals / SIGNATURES)


def kernel_table() -> str:
    columns = [kernel_cycles(cpu) for cpu in CPUS.values()]
    rows = [[f"`{name}`", work, *(each[name] for each in columns)] for name, work in WORK.items()]
    return tabulate(rows, ["Kernel", "Work", *CPUS], "pipe", intfmt=",")


def product_table() -> str:
    rows, savings = [], []
    for (label, cpu), (level, p) in itertools.product(CPUS.items(), PARAMETERS.items()):
        ways = [product_cycles(cpu, level, way) for way in ("paired", "sparse")]
        winner = min(ways, key=lambda way: way.cycles)
        transform, product = SMALL_NTT_CYCLES[label]
        small = (p.rows + p.columns + winner.attempts) * transform + winner.products * product
        costs = [f"**{_k(way.cycles)}**" if way is winner else _k(way.cycles) for way in ways]
        costs += [_k(winner.cycles_without_checks), _k(small)]
        rows.append([label, level, winner.attempts, winner.products, *costs])
        if (saving := winner.cycles_without_checks - small) > 0:
            savings.append(f"ML-DSA-{level} on the {label}, by {_k(saving)} cycles")
    headers = ["CPU", "Set", "Attempts", "Products", "`paired`", "`sparse`"]
    headers += ["Winner, no checks", "Small NTT, no checks (estimated)"]
    table = tabulate(rows, headers, "pipe", floatfmt=".1f", colalign=["left"] + ["right"] * 7)
    return f"{table}\n\nThe estimate comes out ahead for {'; '.join(savings) or 'none of them'}."


def _k(cycles: float) -> str:
    return f"{cycles / 1000:.0f}k"


if __name__ == "__main__":
    print(kernel_table(), product_table(), sep="\n\n")
