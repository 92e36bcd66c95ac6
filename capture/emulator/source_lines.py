"""The source line of an address, from DWARF."""

import posixpath
from bisect import bisect_right
from itertools import chain
from typing import Any

# The first address, the one after the last, the file and the line.
_Row = tuple[int, int, str, int]


class SourceLines:
    """Decoding is slow, so each compilation unit waits until an address needs it."""

    def __init__(self, dwarf: Any) -> None:
        self._dwarf, self._ranges = dwarf, dwarf.get_aranges()
        self._units = {unit.cu_offset: unit for unit in dwarf.iter_CUs()}
        self._rows: dict[int, list[_Row]] = {}

    def at(self, address: int) -> tuple[str, int] | None:
        """Return the file and line that `address` was compiled from."""
        # The table of ranges is a hint: Clang writes none by default.
        likely: Any = self._ranges.cu_offset_at_addr(address) if self._ranges else None
        for offset in chain([likely] if likely in self._units else [], self._units):
            if offset not in self._rows:
                program = self._dwarf.line_program_for_CU(self._units[offset])
                self._rows[offset] = sorted(_line_rows(program)) if program else []
            rows = self._rows[offset]
            index = bisect_right(rows, address, key=lambda row: row[0]) - 1
            if index >= 0 and address < rows[index][1]:
                return rows[index][2:]
        return None


def _line_rows(program: Any) -> list[_Row]:
    # Before DWARF 5, files and folders count from 1 and folder 0 is the unlisted current one.
    skipped = [b""] if program["version"] < 5 else []
    folders = [*skipped, *program["include_directory"]]
    names = skipped + [
        posixpath.join(folders[entry.dir_index], entry.name) for entry in program["file_entry"]
    ]
    files = [posixpath.normpath(name).decode(errors="replace") for name in names]
    rows, previous, discarded = [], None, False
    for state in (entry.state for entry in program.get_entries() if entry.state):
        if previous is None:
            # The linker leaves the lines of the functions it dropped at address 0.
            discarded = state.address == 0
        elif not discarded and state.address > previous.address:
            rows.append((previous.address, state.address, files[previous.file], previous.line))
        previous = None if state.end_sequence else state
    return rows
