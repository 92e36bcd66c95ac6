"""Prints the tables of docs/kernels.md: python tests/core/benchmark.py."""

import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

from hushsign.capture.emulator.harness import Harness

ROOT = Path(__file__).parents[2]
CPUS = {"M4": "cortex-m4f", "M3": "cortex-m3"}
SIGNATURES = 50
STM32F4_RNG = struct.pack("<6I", 0, 0, 0x5006_0804, 0x5006_0808, 0x01, 0x66)
PRODUCT_STEPS = ("load_key", "set_challenge", "r0_passes", "z_passes")
# Their own instructions check ranges and add the product, which every method needs.
CHECKS = ("load", "make_r0", "make_z")
SECRET_POLYS = {44: 8, 65: 11, 87: 15}
# Not measured: a small-modulus NTT, and its product and inverse. docs/kernels.md has the sources.
SMALL_NTT_CYCLES = {"M4": (4456, 1740 + 4593), "M3": (5524 + 512, 2176 + 5563 + 512)}


def build(cpu, parameter_set, multiplier):
    out = Path("build", "kernels", f"{cpu}-{parameter_set}-{multiplier}")
    command = ["make", "-s", "-f", "tests/core/programs.mk", "lib", out / "image.elf"]
    settings = [f"CPU={cpu}", f"SET={parameter_set}", f"MULTIPLIER={multiplier}", f"OUT={out}"]
    subprocess.run(
        [*command, *settings, "PROFILE=plain", f"PYTHON={sys.executable}"], cwd=ROOT, check=True
    )
    config = (ROOT / out / "include/hushsign_config.h").read_text()
    workspace_bytes = int(re.search(r"WORKSPACE_BYTES (\d+)", config)[1])
    return Harness(ROOT / out / "image.elf", seed=1), workspace_bytes


def kernel_cycles(cpu):
    harness, _ = build(cpu, 65, "paired")
    polys = np.random.default_rng(0).integers(0, 8380417, (6, 256), np.int32).tobytes()
    out = harness.allocate(polys)
    calls = {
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


def product_cycles(cpu, parameter_set, multiplier):
    """Means over the same signatures: attempts, products, cycles, and cycles but for checks."""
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
    return totals / SIGNATURES


def main():
    columns = [kernel_cycles(cpu) for cpu in CPUS.values()]
    rows = [[f"`{name}`", *(column[name] for column in columns)] for name in columns[0]]
    print(tabulate(rows, ["Kernel", *CPUS], "github", intfmt=","), end="\n\n")
    rows = []
    for label, cpu in CPUS.items():
        for level in (44, 65, 87):
            paired, sparse = (product_cycles(cpu, level, way) for way in ("paired", "sparse"))
            attempts, products = paired[:2]
            transform, product = SMALL_NTT_CYCLES[label]
            small = (SECRET_POLYS[level] + attempts) * transform + products * product
            winner = min(paired, sparse, key=lambda means: means[2])
            costs = [f"{cycles / 1000:.0f}k" for cycles in (paired[2], sparse[2], winner[3], small)]
            rows.append([label, level, attempts, products, *costs])
    headers = ["CPU", "Set", "Attempts", "Products", "`paired`", "`sparse`"]
    headers += ["Winner, no checks", "Small NTT, no checks"]
    print(tabulate(rows, headers, "github", intfmt=",", floatfmt=".1f"))


if __name__ == "__main__":
    main()
