"""Rows that a capture script allocated and left blank: zeros, NaN or the array's fill value.

In one class they look like a leak. In both, their variance hides a real one.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError
from hushsign.capture.rows import BATCH_SAMPLES, Index, Rows

# A shorter trace can be all zeros by chance. So many samples also tell most rows from blank ones.
_TELLING_SAMPLES = 16
_PROBED_TRACES = 8


def rows_before_padding(traces: Rows) -> int:
    stop, height = min(traces.shape[0], traces.written), 1
    while stop:
        start = max(0, stop - height)
        if (filled := np.flatnonzero(~_blank(traces, start, stop))).size:
            return start + int(filled[-1]) + 1
        stop, height = start, traces.batch_height(traces.shape[1])
    raise InputError(f"every sample of {traces.name} is zero or NaN")


def refusing_blanks(traces: Rows, labels: NDArray[np.uint8]) -> Rows:
    """`traces`, but reading a blank row is an error, unless zeros are a natural value.

    They are in a noise-free simulation whose fixed class computes on zeros.
    """
    if traces.shape[1] < _TELLING_SAMPLES:
        return traces
    for label in (0, 1):
        members = np.flatnonzero(labels == label)
        probed = members[:: max(1, members.size // _PROBED_TRACES)].tolist()
        if probed and all(_blank(traces, row, row + 1)[0] for row in probed):
            return traces
    return replace(traces, read=partial(_read_filled, traces))


def _read_filled(traces: Rows, index: Index) -> NDArray[Any]:
    block, top = traces[index], index[0].start
    suspects = _is_unset(traces, block[:, :: max(1, block.shape[1] // _TELLING_SAMPLES)]).all(
        axis=1
    )
    if suspects.any() and (blank := np.flatnonzero(_blank(traces, top, top + len(block)))).size:
        raise InputError(
            f"row {top + blank[0]:,} of {traces.name} is blank, as a failed capture leaves it; "
            "remove such rows and their labels or, if their zeros are real, add 1 to every sample"
        )
    return block


def _blank(traces: Rows, start: int, stop: int) -> NDArray[np.bool_]:
    """Which of these rows hold nothing. A look at their middle usually settles it."""
    samples, width = traces.shape[1], max(1, BATCH_SAMPLES // (stop - start))
    strips = [slice(samples // 2, samples // 2 + _TELLING_SAMPLES)]
    strips += [slice(left, left + width) for left in range(0, samples, width)]
    blank = np.ones(stop - start, np.bool_)
    for strip in strips:
        blank &= _is_unset(traces, traces[start:stop, strip]).all(axis=1)
        if not blank.any():
            break
    return blank


def _is_unset(traces: Rows, values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((values == 0) | np.isnan(values) | (values == traces.fill))
