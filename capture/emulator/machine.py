"""A Cortex-M3 or M4 with one chip's peripherals, counting cycles."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from unicorn import arm_const, unicorn_const

from hushsign.capture.chips import Chip, Region
from hushsign.capture.config import BAUD, CLOCK_HZ
from hushsign.capture.emulator import native
from hushsign.capture.emulator.image import Image
from hushsign.capture.emulator.native import Stop
from hushsign.capture.emulator.records import (
    Call,
    FunctionCost,
    Memory,
    Profile,
    Snapshot,
)
from hushsign.capture.emulator.rng import DEFAULT_RNG_CYCLES, Rng
from hushsign.capture.emulator.timing import BREAKPOINT, WATCHED, timing_table
from hushsign.capture.errors import EmulatorError, InputError

SP, LR, PC = 13, 14, 15
MAX_CYCLES = 1 << 32
FLASH = unicorn_const.UC_PROT_READ | unicorn_const.UC_PROT_EXEC
RAM = unicorn_const.UC_PROT_READ | unicorn_const.UC_PROT_WRITE

_CORE_IDS = [getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(16)]
_FPU_IDS = [getattr(arm_const, f"UC_ARM_REG_S{number}") for number in range(32)]
_NO_EXIT = 0xFFFF_FFFF
# Python gets control back this often, so that Ctrl-C works.
_SLICE_CYCLES = 20_000_000
_FIRST_LOG_ROWS = 1024


class Machine:
    """Runs `image` once its memories are mapped and a function is entered.

    The processor is the `cpu` given, or else the chip's. Unless `counted`, it runs about five times
    as fast, and has no cycle counts, profiles or breakpoints.
    """

    def __init__(
        self,
        image: Image,
        chip: Chip,
        rng_cycles: int = DEFAULT_RNG_CYCLES,
        cpu: str | None = None,
        *,
        counted: bool = True,
    ) -> None:
        self.image, self.chip, self.cpu = image, chip, cpu or chip.cpu
        self._counted = counted
        self._table = timing_table(image, self.cpu)
        self._native = native.library()
        self._handle = self._native.machine_open(chip.family.encode(), counted)
        if not self._handle:
            raise EmulatorError("Unicorn could not start")
        self._memory: dict[Region, tuple[NDArray[np.uint8], int]] = {}

        self.shared: native.Shared = self._handle.contents
        weakref.finalize(self.shared, self._native.machine_close, self._handle)
        self.shared.table = self._table.ctypes.data
        self.shared.code_start = image.code_ranges[0][0]
        self.shared.code_bytes = 2 * len(self._table)
        self.shared.exit_address = _NO_EXIT
        self.shared.clock_hz, self.shared.baud = CLOCK_HZ, BAUD
        self._costs = np.zeros((len(image.functions), 3), np.uint64)
        self.shared.costs = self._costs.ctypes.data
        self._use_log(np.zeros((_FIRST_LOG_ROWS, 7), np.uint64))
        self.rng = Rng(self.shared, rng_cycles)
        self.reset_peripherals(running=False)

    @property
    def cycles(self) -> int:
        """Modelled cycles so far."""
        return int(self.shared.cycles)

    def map(self, region: Region, permissions: int, fill: int = 0) -> None:
        """Add a memory."""
        content = np.full(region.size, fill, np.uint8)
        if self._native.machine_map(self._handle, *region, permissions, content.ctypes.data):
            raise InputError(f"the memory at {region.start:#010x} overlaps another")
        self._memory[region] = content, permissions

    def mirror(self, region: Region, original: int) -> None:
        """Let the RAM at `original` appear in `region` too."""
        content = self._view(original, region.size)
        self._native.machine_map(self._handle, *region, RAM, content.ctypes.data)

    def reset_peripherals(self, *, running: bool) -> None:
        """Reset the peripherals; `running` leaves RNG, trigger, DWT and FPU switched on."""
        self._native.machine_reset_peripherals(self._handle, running)

    def read(self, place: int | str, length: int | None = None) -> bytes:
        """Read `length` bytes at an address or symbol; by default, all of the symbol."""
        if length is None:
            length = self.image.symbol(str(place)).size
        return self._view(place, length).tobytes()

    def write(self, place: int | str, data: bytes) -> None:
        """Write data, not code, at an address or symbol."""
        self._view(place, len(data))[:] = np.frombuffer(data, np.uint8)

    def register(self, number: int) -> int:
        """Return r0 to r15."""
        return self._get(_CORE_IDS[number])

    def flags(self) -> int:
        """Return APSR."""
        return self._get(arm_const.UC_ARM_REG_APSR)

    def set_register(self, number: int, value: int) -> None:
        """Set r0 to r14; `enter` sets the program counter."""
        self._native.machine_set_register(self._handle, _CORE_IDS[number], value)

    def enter(self, address: int) -> None:
        """Continue at `address` as if it had just been called, forgetting any fault."""
        self._native.machine_enter(self._handle, address & ~1)

    def run(self, max_cycles: int = MAX_CYCLES) -> Stop:
        """Run until a breakpoint, a wait for serial input, or a jump after `max_cycles`."""
        shared = self.shared
        deadline = shared.cycles + max_cycles
        while True:
            self.rng.top_up()
            if 2 * shared.log_length > len(self._log):
                self._use_log(np.concatenate([self._log, np.zeros_like(self._log)]))
            shared.cycle_limit = min(deadline, shared.cycles + _SLICE_CYCLES)
            stop = Stop(self._native.machine_run(self._handle))
            if stop == Stop.FAULT:
                place = self.image.locate(shared.fault_address)
                raise EmulatorError(f"{shared.fault.decode()} in {place}")
            if stop in (Stop.BREAKPOINT, Stop.IDLE):
                return stop
            if shared.cycles >= deadline:
                return Stop.TIME

    def run_until(self, symbol: str, max_cycles: int = MAX_CYCLES) -> None:
        """Run up to, but not including, the first instruction of a function."""
        with self._marked([symbol], BREAKPOINT):
            if self.run(max_cycles) != Stop.BREAKPOINT:
                raise EmulatorError(f"the firmware did not reach {symbol}")

    def finish_call(self, max_cycles: int = MAX_CYCLES) -> int:
        """From the first instruction of a function, run until it has returned; return r0."""
        function = self.image.function_at(self.register(PC))
        self.shared.exit_address = self.register(LR) & ~1
        try:
            if self.run(max_cycles) != Stop.BREAKPOINT:
                raise EmulatorError(f"{function} did not return within {max_cycles:,} cycles")
        finally:
            self.shared.exit_address = _NO_EXIT
        return self.register(0)

    def snapshot(self) -> Snapshot:
        """Copy registers and memories."""
        return Snapshot(
            elf=self.image.path,
            registers=tuple(map(self._get, _CORE_IDS)),
            apsr=self.flags(),
            fpu=tuple(map(self._get, _FPU_IDS)),
            memory=tuple(
                Memory(region.start, content.tobytes(), permissions != FLASH)
                for region, (content, permissions) in self._memory.items()
            ),
            cpu=self.cpu,
            chip=self.chip,
        )

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot's registers and RAM; the peripherals keep their state."""
        for memory in snapshot.memory:
            if memory.writable:
                self.write(memory.start, memory.data)
        ids = [*_CORE_IDS[:PC], *_FPU_IDS, arm_const.UC_ARM_REG_APSR_NZCVQG]
        values = [*snapshot.registers[:PC], *snapshot.fpu, snapshot.apsr]
        for register, value in zip(ids, values, strict=True):
            self._native.machine_set_register(self._handle, register, value)
        self.enter(snapshot.registers[PC])

    @contextmanager
    def profile(self, watch: Iterable[str] = ()) -> Iterator[Profile]:
        """Measure what runs inside the block, logging each call of the functions in `watch`.

        The profile is filled in when the block ends.
        """
        shared, profile = self.shared, Profile()
        start, instructions, rng_words = shared.cycles, shared.instructions, self.rng.words_read
        shared.lowest_stack = stack = self.register(SP)
        self._costs[:] = 0
        self._native.profile_restart(self._handle)
        with self._marked(watch, WATCHED):
            yield profile
        profile.cycles = shared.cycles - start
        profile.instructions = shared.instructions - instructions
        profile.rng_words = self.rng.words_read - rng_words
        profile.peak_stack = stack - shared.lowest_stack
        names = [function.name for function in self.image.functions]
        for index in np.flatnonzero(self._costs.any(axis=1)):
            # Static functions of different files may share a name.
            earlier = profile.functions.get(names[index], (0, 0, 0))
            total = self._costs[index].astype(np.int64) + earlier
            profile.functions[names[index]] = FunctionCost(*total.tolist())
        profile.calls = [
            Call(names[index], entered - start, (left or shared.cycles) - start, tuple(arguments))
            for index, entered, left, *arguments in self._log[: shared.log_length].tolist()
        ]

    @contextmanager
    def _marked(self, symbols: Iterable[str], mark: int) -> Iterator[None]:
        if not self._counted:
            raise EmulatorError("profiles and breakpoints need a machine that counts cycles")
        rows = []
        for name in symbols:
            offset = self.image.symbol(name).address - self.shared.code_start
            if not 0 <= offset < self.shared.code_bytes or not self._table["size"][offset // 2]:
                raise InputError(f"{name} is not code")
            rows.append(offset // 2)
        marks: NDArray[np.uint8] = self._table["marks"].view(np.uint8)
        marks[rows] |= mark
        try:
            yield
        finally:
            marks[rows] &= 0xFF ^ mark

    def _use_log(self, log: NDArray[np.uint64]) -> None:
        self._log = log
        self.shared.log, self.shared.log_capacity = log.ctypes.data, len(log)

    def _get(self, register: int) -> int:
        return int(self._native.machine_register(self._handle, register))

    def _view(self, place: int | str, length: int) -> NDArray[np.uint8]:
        address = self.image.symbol(place).address if isinstance(place, str) else place
        for region, (content, _) in self._memory.items():
            if region.start <= address and address + length <= region.end:
                return content[address - region.start :][:length]
        raise InputError(f"no memory holds the {length} bytes at {address:#010x}")
