"""The library under test, on the host under ASan and UBSan or on an emulated Cortex-M.

Both have `call(name, *arguments)`: integers go by value and buffers by address, and writable
buffers are updated afterwards.
"""

import atexit
import re
import struct
import subprocess
from functools import cache
from pathlib import Path

from dilithium_py import ml_dsa
from filelock import FileLock

from hushsign.capture.emulator.harness import Harness
from tools.kernel_cycles import STM32F4_RNG

ROOT = Path(__file__).parents[2]
Q = 8380417
SETS = (44, 65, 87)
NULL = 0


def oracle(parameter_set):
    return getattr(ml_dsa, f"ML_DSA_{parameter_set}")


class Library:
    def __init__(self, program, cpu, parameter_set, shares, profile, memory, *settings, out=None):
        self.set, self.shares, self.oracle = parameter_set, shares, oracle(parameter_set)
        self.protection = profile = "plain" if shares == 1 else profile
        name = f"{cpu}-{parameter_set}-{shares}-{profile}-{memory}"
        self.out = out or Path("build", "tests", name)
        self.program = ROOT / self.out / program
        self.program.parent.mkdir(parents=True, exist_ok=True)
        command = [
            *("make", "-s", "-f", "tests/core/programs.mk", "lib", self.out / program),
            *(f"CPU={cpu}", f"SET={parameter_set}", f"SHARES={shares}", f"OUT={self.out}"),
            *(f"PROFILE={profile}", f"MEMORY={memory}"),
            *settings,
        ]
        with FileLock(self.program.with_name("lock")):
            subprocess.run(command, cwd=ROOT, check=True)
            config = (ROOT / self.out / "include/hushsign_config.h").read_text()
        self.workspace_bytes = int(re.search(r"WORKSPACE_BYTES (\d+)", config)[1])
        self.derived_bytes = 4 * int(re.search(r"DERIVED_WORDS (\d+)", config)[1])


class Host(Library):
    entropy = object()

    def __init__(self, parameter_set, shares, *build, out=None):
        quick_build = ["EXTRA_CFLAGS=-Og"] if shares > 2 else []
        super().__init__(
            "driver", "host", parameter_set, shares, *build, "SANITIZE=1", *quick_build, out=out
        )
        self.process = None
        atexit.register(self.stop)

    def stop(self):
        if self.process:
            self.process.communicate()
            self.process = None

    def seed_entropy(self, seed=b"masks", failing_draw=0):
        self.call("use_callback", seed, len(seed), failing_draw)

    def call(self, name, *arguments):
        if not self.process:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen([self.program], stdin=pipe, stdout=pipe)
            self.seed_entropy()
        header, views = [], []
        for argument in arguments:
            if argument is self.entropy:
                header += [2, 0]
            elif isinstance(argument, int):
                header += [0, argument]
            else:
                views.append(memoryview(argument).cast("B"))
                header += [1, len(views[-1])]
        request = struct.pack("=32s16i", name.encode(), *header, *[0] * (16 - len(header)))
        self.process.stdin.write(b"".join([request, *views]))
        self.process.stdin.flush()
        result = self.process.stdout.read(4)
        if not result:
            self.stop()
            raise AssertionError(f"{name} crashed")
        for view in views:
            content = self.process.stdout.read(len(view))
            if view.readonly:
                assert content == view, f"{name} changed an input"
            else:
                view[:] = content
        return struct.unpack("=i", result)[0]


class CortexM(Library):
    CALLEE_SAVED = range(4, 12)

    def __init__(self, cpu, parameter_set, shares, *build):
        super().__init__("image.elf", cpu, parameter_set, shares, *build)
        self.harness = Harness(self.program, seed=1)
        self.entropy = self.harness.allocate(STM32F4_RNG)

    def call(self, name, *arguments):
        """Also checks that the callee-saved registers survive, and keeps the call's profile."""
        machine = self.harness.machine
        marks = {number: 0x1111_1111 * number for number in self.CALLEE_SAVED}
        for number, mark in marks.items():
            machine.set_register(number, mark)
        value, self.profile = self.harness.call(name, *arguments)
        assert {number: machine.register(number) for number in marks} == marks
        return value - (value >> 31 << 32)


@cache
def host(parameter_set, shares, profile="hardened", memory="fast"):
    """One share is the plain profile."""
    return Host(parameter_set, shares, profile, memory)


@cache
def cortex_m(cpu, parameter_set, shares, profile="hardened", memory="fast"):
    return CortexM(cpu, parameter_set, shares, profile, memory)


# Every back end and every row length.
CORTEX_M_BUILDS = [("cortex-m4f", 65), ("cortex-m4", 87), ("cortex-m3", 44), ("cortex-m4f", 44)]
