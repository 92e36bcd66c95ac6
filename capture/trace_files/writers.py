"""Writes traces in other tools' formats, some rows at a time."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import trsfile
from numpy.typing import NDArray
from trsfile import Header, SampleCoding
from trsfile.parametermap import TraceParameterMap
from trsfile.traceparameter import ByteArrayParameter

from hushsign.capture.errors import InputError

Batches = Iterable[NDArray[Any]]

_LABEL_PARAMETER = "LABEL"


def write_npy(
    stream: BinaryIO, shape: tuple[int, ...], dtype: np.dtype[Any], rows: Batches
) -> None:
    layout: Any = np.lib.format
    header = {"descr": dtype.str, "fortran_order": False, "shape": tuple(map(int, shape))}
    layout.write_array_header_1_0(stream, header)
    for batch in rows:
        stream.write(np.ascontiguousarray(batch, dtype).data)


def trs_coding(dtype: np.dtype[Any]) -> Any:
    """The narrowest coding that holds every value of `dtype`, or else the widest of its kind."""
    codings = [coding for coding in SampleCoding if coding.is_float == (dtype.kind == "f")]
    return next((coding for coding in codings if np.can_cast(dtype, coding.format)), codings[-1])


def write_trs(path: Path, labels: NDArray[Any], dtype: np.dtype[Any], rows: Batches) -> None:
    """Each trace gets its class as a one-byte parameter. No sample is ever rounded."""
    if strays := labels[(labels != 0) & (labels != 1)][:1].tolist():
        raise InputError(f"labels must be 0 or 1, found {strays[0]}")
    coding, parameters = trs_coding(dtype), [TraceParameterMap(), TraceParameterMap()]
    for label, parameter in enumerate(parameters):
        parameter[_LABEL_PARAMETER] = ByteArrayParameter([label])
    with trsfile.trs_open(path, "x", headers={Header.TITLE_SPACE: 0}) as trace_set:
        for batch in rows:
            first = len(trace_set)
            with np.errstate(over="ignore"):
                coded = np.ascontiguousarray(batch, coding.format)
            if not np.array_equal(coded, batch, equal_nan=True):
                raise InputError(
                    f".trs would store these {dtype} samples as {coding.format}, which changes "
                    "some of them; export to .npy"
                )
            classes = labels[first : first + len(coded)].astype(int).tolist()
            trace_set.extend(
                [
                    trsfile.Trace(coding, row, parameters[label], title="")
                    for row, label in zip(coded, classes, strict=True)
                ]
            )
