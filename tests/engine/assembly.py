"""Links a snippet of assembly and stops at the entry of one of its functions."""

import subprocess

import numpy as np

from hushsign.capture.emulator.harness import Harness
from hushsign.capture.emulator.machine import LR, SP
from hushsign.capture.leakage import Replay

PREAMBLE = r"""
.syntax unified
.thumb
.macro function name
    .text
    .balign 4
    .global \name
    .type \name, %function
\name:
.endm
.macro variable name, bytes
    .data
    .balign 8
\name: .space \bytes
    .size \name, \bytes
.endm
.macro constant register, value
    movw \register, #:lower16:\value
    movt \register, #:upper16:\value
.endm
variable stack, 256
function caller
    b caller
.equ RNG_STATUS, 0x50060804
.equ TRIGGER, 0x40020018
"""


def link(folder, source, cpu="-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard"):
    (folder / "preamble.inc").write_text(PREAMBLE)
    (folder / "snippet.s").write_text(f'.include "preamble.inc"; {source}\n')
    command = f"arm-none-eabi-gcc {cpu} -g -nostdlib"
    relative = f"-fdebug-prefix-map={folder}=."
    layout = "-Wl,-Ttext=0x08000000,-Tdata=0x20000000,-e,0,-n"
    subprocess.run(
        [*command.split(), relative, layout, "snippet.s", "-o", "snippet.elf"],
        cwd=folder,
        check=True,
    )
    return folder / "snippet.elf"


def replay_of(elf, function, **options):
    machine = Harness(elf).machine
    machine.set_register(SP, machine.image.symbol("stack").address + 256)
    machine.set_register(LR, machine.image.symbol("caller").address | 1)
    machine.enter(machine.image.symbol(function).address)
    return Replay(machine.snapshot(), **{"triggered": False, **options})


def rows(words):
    """One row of bytes per trace, from a word or a row of words per trace."""
    words = np.array(words, np.uint32)
    return words.reshape(len(words), -1).view(np.uint8)


def random_rows(traces, words, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (traces, 4 * words), np.uint8)
