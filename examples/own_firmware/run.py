"""Run the example on the emulated STM32F4, and check its signature with another library."""

import argparse
import sys
from ctypes import c_int32
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PublicKey

from hushsign import Config
from hushsign.capture.build import Firmware
from hushsign.capture.emulator.board import EmulatedBoard


def run_and_check(elf: Path) -> None:
    machine = EmulatedBoard(Firmware(Config(board="stm32f4"), "example", elf, elf)).machine
    machine.run_until("main")
    if result := c_int32(machine.finish_call()).value:
        sys.exit(f"main returned error {result}")
    public_key = MLDSA65PublicKey.from_public_bytes(machine.read("public_key"))
    public_key.verify(machine.read("signature"), machine.read("message"))
    print("main returned HUSHSIGN_OK, and the cryptography package accepts its signature")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("elf", type=Path, help="linked with an ML-DSA-65 library")
    run_and_check(parser.parse_args().elf)
