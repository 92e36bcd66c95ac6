"""One call into the engine: checks the arguments, keeps them alive and explains faults."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.emulator.records import Memory, Snapshot
from hushsign.capture.errors import InputError
from hushsign.capture.leakage import native
from hushsign.capture.leakage.native import constants as c
from hushsign.capture.leakage.native import ffi
from hushsign.capture.leakage.operands import REGISTERS
from hushsign.capture.leakage.program import Program
from hushsign.capture.leakage.records import (
    RNG,
    DivergenceError,
    Extent,
    Inputs,
    Opening,
    Outputs,
    Place,
    Reference,
    ReplayError,
)

_DIVERGENCES = {
    c.FAULT_BRANCHES_DIFFER: "traces branch differently",
    c.FAULT_CONDITIONS_DIFFER: "traces differ in an IT condition",
    c.FAULT_ALIGNMENTS_DIFFER: "only some traces' access straddles two words",
    c.FAULT_LEFT_PATH: "traces leave the reference's instruction sequence",
    c.FAULT_OPENINGS_DIFFER: "traces differ in the place, length or reason of an opening",
}
_FAILURES = {
    c.FAULT_DECODE: "the leakage engine does not support the instruction",
    c.FAULT_UNMAPPED: "no memory or modelled register is at {:#010x}",
    c.FAULT_READ_ONLY: "a store to read-only {:#010x}",
    c.FAULT_UNALIGNED: "a multiple or floating-point access to unaligned {:#010x}",
    c.FAULT_NOT_THUMB: "a jump to {:#010x}, without the Thumb bit,",
    c.FAULT_TOO_LONG: "the function is still running at the instruction limit,",
    c.FAULT_OUT_OF_MEMORY: "the host ran out of memory",
}


class Job:
    """A `replay_job` in `fields`, for a batch of `traces`."""

    def __init__(
        self, template: Any, snapshot: Snapshot, program: Program, inputs: Inputs, first_trace: int
    ) -> None:
        self.fields = ffi.new("replay_job *", template[0])
        self._snapshot, self._program = snapshot, program
        self._alive: list[Any] = []

        rows = {place: np.asarray(data) for place, data in inputs.items()}
        for place, data in rows.items():
            if data.dtype != np.uint8 or data.ndim != 2:
                raise InputError(
                    f"the input {place!r} must be uint8 with a row per trace, "
                    f"not {data.dtype} of shape {data.shape}"
                )
        counts = {len(data) for data in rows.values()} or {1}
        if len(counts) > 1:
            raise InputError(f"the inputs differ in their number of traces: {sorted(counts)}")
        if not 0 <= first_trace < 1 << 63:
            raise InputError(f"{first_trace} is not the index of a trace")
        self.traces = counts.pop()
        self.fields.traces, self.fields.first_trace = self.traces, first_trace
        chosen = rows.pop(RNG, np.zeros((self.traces, 0), np.uint8))
        if chosen.shape[1] % 4:
            raise InputError(f"the RNG gives whole words, not {chosen.shape[1]} bytes")
        self.chosen_words = np.ascontiguousarray(chosen).view(np.uint32)
        self.fields.chosen_rng = self.pointer("uint32_t", self.chosen_words)
        self.fields.chosen_words = self.chosen_words.shape[1]
        self.fields.inputs, self.fields.input_count = self._rows(rows), len(rows)

    def pointer(self, c_type: str, array: NDArray[Any]) -> Any:
        """Return a pointer to the array, which is copied only if it is not contiguous."""
        return self._keep(ffi.from_buffer(f"{c_type}[]", np.ascontiguousarray(array)))

    def request(self, outputs: Outputs) -> dict[Place, NDArray[np.uint8]]:
        """Return the arrays that the run will fill."""
        rows: dict[Place, NDArray[np.uint8]] = {
            place: np.zeros((self.traces, size), np.uint8) for place, size in outputs.items()
        }
        self.fields.outputs, self.fields.output_count = self._rows(rows), len(rows)
        return rows

    def taint(self, secrets: Iterable[Extent], masks: Iterable[Extent]) -> None:
        """Mark where the constant-time check starts."""
        self.fields.secrets, self.fields.secret_count = self._spans(secrets)
        self.fields.masks, self.fields.mask_count = self._spans(masks)

    def follow(self, reference: Reference, *, pinned: bool) -> None:
        """Hold the traces to the reference's instructions and, if pinned, to its openings."""
        self.fields.path = self.pointer("path_step", reference.samples.steps)
        self.fields.path_steps = reference.instructions
        if pinned:
            self.fields.pins = self.pointer("uint32_t", reference.pins)
            self.fields.pin_words = len(reference.pins)

    def run(self, *journals: str) -> list[NDArray[np.uint8]]:
        """Run, and return the content of the named journals."""
        library = native.library(native.lanes_for(self.traces))
        logs = [ffi.gc(ffi.new("journal *"), library.replay_release) for _ in journals]
        for name, log in zip(journals, logs, strict=True):
            setattr(self.fields, name, log)
        try:
            if fault := library.replay_run(self.fields):
                site = self._program.site(self.fields.fault_pc)
                if fault in _DIVERGENCES:
                    raise DivergenceError(f"{_DIVERGENCES[fault]} at {site}")
                raise ReplayError(f"{_FAILURES[fault].format(self.fields.fault_value)} at {site}")
            return [np.frombuffer(ffi.buffer(log.data, log.bytes), np.uint8).copy() for log in logs]
        finally:
            for log in logs:
                ffi.release(log)

    def first_snapshot(self) -> Snapshot:
        """Return the snapshot with the first trace's inputs written over it."""
        snapshot = self._snapshot
        registers = np.array([*snapshot.registers, *snapshot.fpu], np.uint32)
        contents = {start: bytearray(data) for start, data, _ in snapshot.memory}
        for span in self.fields.inputs[0 : self.fields.input_count]:
            data = ffi.buffer(span.data, span.bytes)[:]
            if span.reg == c.REG_NONE:
                start = max(start for start in contents if start <= span.address)
                contents[start][span.address - start : span.address - start + span.bytes] = data
            else:
                registers.view(np.uint8)[4 * span.reg :][: span.bytes] = list(data)
        return replace(
            snapshot,
            registers=tuple(registers[: c.REG_S0].tolist()),
            fpu=tuple(registers[c.REG_S0 :].tolist()),
            memory=tuple(Memory(at, bytes(contents[at]), rw) for at, _, rw in snapshot.memory),
        )

    def _keep(self, owner: Any) -> Any:
        self._alive.append(owner)
        return owner

    def _spans(self, extents: Iterable[Extent]) -> tuple[Any, int]:
        spans = [self._span(*extent) for extent in extents]
        return self._keep(ffi.new("span[]", spans)), len(spans)

    def _rows(self, rows: dict[Place, NDArray[np.uint8]]) -> Any:
        spans = [
            self._span(place, 0, data.shape[1]) | {"data": self.pointer("uint8_t", data)}
            for place, data in rows.items()
        ]
        return self._keep(ffi.new("span[]", spans))

    def _span(self, place: Place, offset: int, size: int) -> dict[str, int]:
        address, register = 0, c.REG_NONE
        image = self._program.image
        if not isinstance(place, str):
            address, room = place, self._room_at(place)
        elif place in REGISTERS and place not in image.symbols:
            register, room = REGISTERS[place], 4
        else:
            symbol = image.symbol(place)
            address, room = symbol.address, symbol.size or self._room_at(symbol.address)
        if min(offset, size) < 0 or offset + size > room:
            raise InputError(f"{place!r} holds {room} bytes, not {size} at offset {offset}")
        return {"address": address + offset, "bytes": size, "reg": register}

    def _room_at(self, address: int) -> int:
        for start, data, _ in self._snapshot.memory:
            if start <= address < start + len(data):
                return start + len(data) - address
        raise InputError(f"no memory is at {address:#010x}")


def read_transcripts(journal: NDArray[np.uint8], traces: int) -> list[tuple[Opening, ...]]:
    """Sort a journal of openings by trace."""
    words = journal.view(np.uint32)
    transcripts: list[list[Opening]] = [[] for _ in range(traces)]
    cursor = 0
    while cursor < len(words):
        reason, count, first = words[cursor : cursor + 3].tolist()
        active = min(native.lanes_for(traces), traces - first)
        rows = words[cursor + 3 :][: active * count].reshape(active, count)
        for trace, row in enumerate(rows, first):
            transcripts[trace].append(Opening(reason, row))
        cursor += 3 + rows.size
    return [tuple(transcript) for transcript in transcripts]
