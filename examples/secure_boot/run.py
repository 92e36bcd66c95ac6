"""Sign an application, boot it on the emulated board, and see a changed one refused."""

import struct
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

import hushsign
from hushsign.capture.build import Firmware
from hushsign.capture.emulator.board import EmulatedBoard
from hushsign.capture.emulator.image import Image
from hushsign.capture.emulator.records import Profile
from hushsign.capture.toolchain import run_make

ROOT = Path(__file__).resolve().parents[2]
CONTEXT = b"boot"
RUNNING, REFUSED = "application running", "refused: invalid signature"

_BUILDS = (("hardened", "fast"), ("plain", "fast"), ("plain", "small"))
_IMAGE_KIB = (1, 64)
_TIMEOUT_MS = 10_000
_LONGEST_OUTPUT = 100


class Boot(NamedTuple):
    output: str
    verify_cycles: int
    profile: Profile


class Bootloader:
    """The bootloader for one public key, built in `out`, with the application that came with it."""

    def __init__(self, key: hushsign.PublicKey, profile: str, memory: str, out: Path) -> None:
        (out / "public_key.bin").write_bytes(key.raw)
        variables = {"OUT": out, "SET": key.set, "PROFILE": profile, "MEMORY": memory}
        run_make("examples/secure_boot/boot.mk", "boot", variables, ROOT, "the bootloader")
        self.image = Image(out / "boot.elf")
        config = hushsign.Config(key.set, profile=profile, memory=memory)
        self._firmware = Firmware(config, "secure-boot", self.image.path, self.image.path)
        start = self.image.symbol("application_start").address
        self.application = next(part.data for part in self.image.segments if part.address == start)

    def boot(self, application: bytes, signature: bytes, length: int | None = None) -> Boot:
        """Write the slot, whose header states `length` if that is given, and power up."""
        board = EmulatedBoard(self._firmware)
        machine = board.machine
        length = len(application) if length is None else length
        machine.write("slot_header", struct.pack("<I", length) + signature)
        machine.write("application_start", application)
        with machine.profile() as profile:
            machine.run_until("board_trigger_low")
        output = board.scope.read(_LONGEST_OUTPUT, _TIMEOUT_MS).decode()
        cycles = int.from_bytes(machine.read("trigger_cycles"), "little")
        return Boot(output, cycles, profile)


def demonstrate(key: hushsign.PrivateKey, profile: str, memory: str, out: Path) -> list[str | int]:
    """Boot each size of image, signed and then changed, and return the costs."""
    loader = Bootloader(key.public_key, profile, memory, out)
    boots = []
    for kib in _IMAGE_KIB:
        application = loader.application.ljust(kib << 10, b"\xff")
        signature = hushsign.sign(key, application, context=CONTEXT, deterministic=True)
        signed = loader.boot(application, signature)
        changed = loader.boot(application.replace(b"running", b"Running"), signature)
        print(f"{profile}, {memory}, {kib} KiB: {signed.output}; once changed, {changed.output}")
        if (signed.output, changed.output) != (RUNNING, REFUSED):
            sys.exit("the bootloader decided wrongly")
        boots.append(signed)
    image = loader.image
    return [
        f"`{profile}`, `{memory}`",
        image.library_code_bytes,
        image.flash_bytes - len(loader.application),
        image.static_ram_bytes + max(boot.profile.peak_stack for boot in boots),
        *(boot.verify_cycles for boot in boots),
    ]


def cost_table() -> str:
    """Demonstrate each build, and return the table of docs/secure-boot.md."""
    key = hushsign.keygen(65, seed=bytes(32))  # A public seed, so that the figures repeat.
    with tempfile.TemporaryDirectory() as out:
        rows = [demonstrate(key, *build, Path(out)) for build in _BUILDS]
    headings = ["ML-DSA-65", "Library, bytes", "All flash, bytes", "RAM, bytes"]
    headings += [f"Cycles, {kib} KiB" for kib in _IMAGE_KIB]
    return tabulate(rows, headings, "pipe", intfmt=",")


if __name__ == "__main__":
    print("\n" + cost_table())
