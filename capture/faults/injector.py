"""A call of the library, recorded once and then repeated with one fault at a time."""

import ctypes
import struct
import threading
import weakref
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.chips import KIB
from hushsign.capture.emulator.image import Image
from hushsign.capture.emulator.machine import LR, PC, SP
from hushsign.capture.errors import EmulatorError
from hushsign.capture.faults import native
from hushsign.capture.faults.native import Ending

WORD = 0xFFFF_FFFF
REGISTER_NAMES = (*(f"r{number}" for number in range(13)), "sp", "lr")

# As on the boards, the stack comes first in RAM, so that an overflow is a crash.
_RAM, _STACK_BYTES, _CALLER_FRAME_BYTES = 0x2000_0000, 8 * KIB, 64
_BUFFER_BYTES = 12 * KIB
_RNG = 0x5006_0800
_THUMB_ENDLESS_LOOP = b"\xfe\xe7"
_CHECKPOINT_GAP = 10_000
# A function that is called more often would slow every run down as a landmark.
_LANDMARK_CALLS = 200
# A run may be this many times as long as the fault-free one: some thirty more attempts.
_PATIENCE = 16
_MIN_PATIENCE_BYTES = 20_000_000
_FAULT_FREE_BYTES = 1 << 34
_TRACE_SLICE = 1 << 22

Argument = int | bytes


@dataclass(frozen=True)
class Fault:
    """Skips the instruction at `position` in a call's trace or, just before it, makes `register`
    `(value & keep) ^ flip`."""

    position: int
    register: int | None = None
    keep: int = WORD
    flip: int = 0

    def __str__(self) -> str:
        if self.register is None:
            return "skip"
        name = REGISTER_NAMES[self.register]
        return f"{name} ^= {self.flip:#x}" if self.keep else f"{name} = {self.flip:#x}"


class State:
    """Registers, RAM and the RNG's stream."""

    def __init__(self, ram_bytes: int) -> None:
        self.ram = np.zeros(ram_bytes, np.uint8)
        self.core = native.State(ram=self.ram.ctypes.data)

    def assign(self, other: "State") -> "State":
        self.ram[:] = other.ram
        ctypes.memmove(ctypes.byref(self.core), ctypes.byref(other.core), native.State.ram.offset)
        return self

    def copy(self) -> "State":
        return State(len(self.ram)).assign(self)

    def read(self, address: int, length: int) -> bytes:
        return self.ram[address - _RAM :][:length].tobytes()

    def write(self, address: int, data: bytes) -> None:
        self.ram[address - _RAM :][: len(data)] = np.frombuffer(data, np.uint8)

    @property
    def result(self) -> int:
        """r0, signed."""
        return ctypes.c_int32(self.core.registers[0]).value

    @property
    def rnd(self) -> bytes:
        """The rnd that went into rho''."""
        return bytes(self.core.rnd)


class Program:
    """The library's image, and an emulator of it for each thread."""

    def __init__(self, elf: Path, shares: int) -> None:
        self.image = image = Image(elf)
        self._shares = shares
        stored = [segment for segment in image.segments if segment.data]
        self._start = min(segment.address for segment in stored)
        # Erased flash lies before the caller, so no pointer to a table's end is its address.
        self._exit = _round_up(max(each.address + each.size for each in stored), KIB) + KIB
        self.flash = np.full(self._exit + KIB - self._start, 0xFF, np.uint8)
        for segment in stored:
            self.patch(segment.address, segment.data)
        self.patch(self._exit, _THUMB_ENDLESS_LOOP)

        self._marks = np.zeros(len(self.flash) // 2, np.uint8)
        for each in image.instructions:
            self.mark(each.address, native.WIDE * (each.size == 4))
            self.mark(each.address, native.CONDITIONAL * each.conditional)
        self.mark(self._exit, native.EXIT)
        self.mark(self.address("hs_profile_derive_nonce_seed"), native.USES_RND)

        self._buffers = _round_up(max(each.address + each.size for each in image.segments), 8)
        self.ram_bytes = _round_up(self._buffers + _BUFFER_BYTES - _RAM, KIB)

    def address(self, symbol: str) -> int:
        return self.image.symbol(symbol).address

    def patch(self, address: int, data: bytes) -> None:
        """Change the flash, between runs."""
        self._threads = threading.local()
        self.flash[address - self._start :][: len(data)] = np.frombuffer(data, np.uint8)

    def mark(self, address: int, marks: int) -> None:
        self._marks[(address - self._start) // 2] |= marks

    def is_conditional(self, address: int) -> bool:
        return bool(self._marks[(address - self._start) // 2] & native.CONDITIONAL)

    @property
    def entropy(self) -> bytes:
        """A `hushsign_entropy` for the emulated RNG."""
        return struct.pack("<6I", 0, 0, _RNG, _RNG + 4, 1, 6)

    def prepare(self, memory: State, function: str, arguments: Sequence[Argument]) -> State:
        """Return `memory` on entry to a function. Bytes are passed by address.

        The stack and the other registers hold zeros, which favours the attacker: zero is success.
        """
        state = memory.copy()
        state.ram[:_STACK_BYTES] = state.ram[self._buffers - _RAM :] = 0
        words, free = [], self._buffers
        for argument in arguments:
            words.append(argument if isinstance(argument, int) else free)
            if isinstance(argument, bytes):
                state.write(free, argument)
                free += _round_up(len(argument), 8)
        stack = _RAM + _STACK_BYTES - _CALLER_FRAME_BYTES
        state.write(stack, struct.pack(f"<{len(words[4:])}I", *words[4:]))
        registers = dict(enumerate(words[:4]))
        registers |= {SP: stack, LR: self._exit | 1, PC: self.address(function)}
        state.core.registers[:] = [registers.get(n, 0) for n in range(len(state.core.registers))]
        state.core.position = 0
        return state

    def load(self, state: State) -> tuple[int, State]:
        """Return this thread's injector and its state, which becomes a copy of `state`."""
        if not hasattr(self._threads, "state"):
            current = State(self.ram_bytes)
            memory = (self.flash.ctypes.data, self._marks.ctypes.data, self._start, len(self.flash))
            layout = native.Layout(*memory, _RAM, self.ram_bytes, _RNG, self._shares)
            handle = native.library().injector_open(layout, current.core)
            if not handle:
                raise EmulatorError("Unicorn could not start")
            weakref.finalize(current, native.library().injector_close, handle)
            self._threads.handle, self._threads.state = handle, current
        return self._threads.handle, self._threads.state.assign(state)

    def run(self, start: State, pause_at: int = 0) -> State:
        """Return the state after a fault-free call, or at the first of some marks."""
        handle, state = self.load(start)
        ending = native.library().injector_run(handle, None, 0, _FAULT_FREE_BYTES, pause_at)
        self.require(ending, Ending.PAUSED if pause_at else Ending.RETURNED, state)
        return state.copy()

    def require(self, ending: int, expected: Ending, state: State) -> None:
        if ending != expected:
            place = self.image.locate(state.core.registers[PC])
            raise EmulatorError(f"a run without a fault {Ending(ending).name.lower()} in {place}")


class Recording:
    """A fault-free call: the address of each instruction, checkpoints, and the final state."""

    def __init__(self, program: Program, start: State) -> None:
        self.program, self.start = program, start
        self.trace, self.final = self._record()
        self._checkpoints = [start]
        handle, state = program.load(start)
        for position in self._checkpoint_positions():
            ending = native.library().injector_step(handle, position, None)
            program.require(ending, Ending.PAUSED, state)
            program.mark(int(self.trace[position]), native.LANDMARK)
            self._checkpoints.append(state.copy())
        self._positions = [each.core.position for each in self._checkpoints]
        self._table = (native.State * len(self._positions))(*(c.core for c in self._checkpoints))
        self._patience = max(_PATIENCE * 4 * len(self.trace), _MIN_PATIENCE_BYTES)

    def calls(self, function: str) -> NDArray[np.intp]:
        """Return the positions at which a function is entered."""
        return np.flatnonzero(self.trace == self.program.address(function))

    def inject(self, fault: Fault) -> tuple[Ending, State]:
        """Repeat the call with a fault. The state is valid until this thread's next run."""
        before = self._checkpoints[bisect_right(self._positions, fault.position) - 1]
        ending, state = self._run(before, fault, len(self._table), 0)
        return (Ending.RETURNED, self.final) if ending == Ending.REJOINED else (ending, state)

    def rnd_under(self, fault: Fault, stream: int) -> bytes | None:
        """Return the rnd of the same faulty call when the RNG delivers other words."""
        start = self.start.copy()
        start.core.random = stream
        ending, state = self._run(start, fault, 0, native.USES_RND)
        return state.rnd if ending == Ending.PAUSED else None

    def _run(self, start: State, fault: Fault, rejoin: int, pause_at: int) -> tuple[Ending, State]:
        approach = fault.position
        while self.program.is_conditional(int(self.trace[approach])):
            approach -= 1
        target = -1 if fault.register is None else fault.register
        address = int(self.trace[fault.position])
        strike = native.Strike(fault.position, approach, address, target, fault.keep, fault.flip)
        handle, state = self.program.load(start)
        ending = native.library().injector_strike(handle, strike)
        if ending == Ending.PAUSED:
            ending = native.library().injector_run(
                handle, self._table, rejoin, self._patience, pause_at
            )
        return Ending(ending), state

    def _record(self) -> tuple[NDArray[np.uint32], State]:
        handle, state = self.program.load(self.start)
        trace, ending = np.zeros(0, np.uint32), Ending.PAUSED
        while ending == Ending.PAUSED:
            trace = np.concatenate([trace, np.zeros(_TRACE_SLICE, np.uint32)])
            # A pause waits for the end of an IT block.
            ending = native.library().injector_step(handle, len(trace) - 4, trace.ctypes.data)
        self.program.require(ending, Ending.RETURNED, state)
        return trace[: state.core.position], state.copy()

    def _checkpoint_positions(self) -> list[int]:
        entries = [function.address for function in self.program.image.functions]
        calls = np.flatnonzero(np.isin(self.trace, entries, kind="table"))
        _, function, counts = np.unique(self.trace[calls], return_inverse=True, return_counts=True)
        positions = [0]
        for position in calls[counts[function] <= _LANDMARK_CALLS].tolist():
            if position >= positions[-1] + _CHECKPOINT_GAP:
                positions.append(position)
        return positions[1:]


def _round_up(value: int, step: int) -> int:
    return value + -value % step
