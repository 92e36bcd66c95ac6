"""The named arrays in a trace file of each format. Nothing is ever unpickled."""

import configparser
import re
import struct
import zipfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from trsfile import Header
from trsfile.engine.trs import TrsEngine

from hushsign.capture.errors import InputError
from hushsign.capture.store import check_space
from hushsign.capture.trace_files.rows import Hdf5Rows, JoinedRows, MappedRows, Rows, npy_rows

Arrays = dict[str, Callable[[], Rows]]
"""Each array is opened on demand, so that one which is not needed cannot spoil the rest."""

NPY_MAGIC = b"\x93NUMPY"
PICKLE_MAGIC = b"\x80"

_TRS_TYPES = {
    "BYTE": "u1",
    "SHORT": "<i2",
    "INT": "<i4",
    "LONG": "<i8",
    "FLOAT": "<f4",
    "DOUBLE": "<f8",
    "STRING": "u1",
    "BOOL": "u1",
}
_PROJECT_ARRAYS = ("traces", "textin", "textout", "keylist")


def first_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file")
    with path.open("rb") as stream:
        return stream.read(len(NPY_MAGIC))


def read_arrays(path: Path, scratch: Path) -> Arrays:
    """The content decides the format, and the name does for those with no signature."""
    start, suffix = first_bytes(path), path.suffix.lower()
    if not start:
        raise InputError(f"{path} is empty")
    if start == NPY_MAGIC:
        return {"traces": partial(npy_rows, path, str(path))}
    if start.startswith(b"PK"):
        return _archive(path, scratch)
    if h5py.is_hdf5(path):
        return _hdf5(path)
    if start.startswith(PICKLE_MAGIC):
        raise InputError(f"{path} is a pickle, which could run code and is never loaded")
    if suffix == ".trs":
        return _trace_set(path)
    if suffix == ".cwp":
        return _project(path)
    raise InputError(f"cannot read {path}: it is no .npy, .npz, HDF5, .trs or .cwp file")


def _archive(path: Path, scratch: Path) -> Arrays:
    @cache
    def unpack(member: str) -> Rows:
        """A member can be mapped into memory only once it is a file."""
        try:
            with zipfile.ZipFile(path) as archive:
                check_space(scratch, archive.getinfo(member).file_size, f"the arrays of {path}")
                unpacked = archive.extract(member, scratch)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise InputError(f"cannot unpack {member} from {path}: {error}") from error
        return npy_rows(Path(unpacked), f"{member} in {path}")

    try:
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if name.endswith(".npy")]
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is a truncated or damaged .npz archive: {error}") from error
    return {name.removesuffix(".npy"): partial(unpack, name) for name in members}


def _hdf5(path: Path) -> Arrays:
    arrays: Arrays = {}

    def note(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape:
            layout = (item.shape, item.dtype, item.chunks)
            arrays[name] = partial(Hdf5Rows, path.absolute(), name, *layout)

    try:
        with h5py.File(path, "r") as file:
            file.visititems(note)
    except (OSError, RuntimeError, KeyError) as error:
        raise InputError(f"cannot read {path} as an HDF5 file: {error}") from error
    return arrays


def _trace_set(path: Path) -> Arrays:
    """trsfile reads the header. Each trace is then a title, its parameters and its samples."""
    try:
        engine = TrsEngine(path, "r", ignore_unknown_tags=True)
    except (OSError, IndexError, ValueError, TypeError, OverflowError, struct.error) as error:
        raise InputError(f"{path} is a truncated or damaged .trs file: {error}") from error
    engine.close()
    header = engine.headers
    data_start, data_bytes = header.get(Header.TITLE_SPACE, 0), header.get(Header.LENGTH_DATA, 0)

    def field(offset: int, length: int, code: str) -> Callable[[], Rows]:
        dtype = np.dtype(code).newbyteorder("<")
        if min(offset, length) < 0 or offset + length * dtype.itemsize > engine.trace_length:
            raise InputError(f"{path} is a damaged .trs file: a field lies outside its trace")
        shape, strides = (engine.length(), length), (engine.trace_length, dtype.itemsize)
        start = engine.traceblock_offset + offset
        return partial(MappedRows, path.absolute(), start, shape, dtype, strides)

    arrays = {"data": field(data_start, data_bytes, "u1")} if data_bytes else {}
    for name, item in header.get(Header.TRACE_PARAMETER_DEFINITIONS, {}).items():
        code = _TRS_TYPES[item.param_type.name]
        arrays[name] = field(data_start + item.offset, item.length, code)
    coding, samples = header[Header.SAMPLE_CODING].format, header[Header.NUMBER_SAMPLES]
    return arrays | {"traces": field(data_start + data_bytes, samples, coding)}


def _project(path: Path) -> Arrays:
    """chipwhisperer's own reader would unpickle, so this follows the project's index itself."""
    segments = []
    try:
        index = _section(path, "Trace Management")
        for key, value in index.items():
            number = re.fullmatch(r"tracefile(\d+)", key)
            if number and index.get(f"enabled{number[1]}", "True") == "True":
                description = path.parent / value.strip('"').replace("\\", "/")
                segment = _section(description, "Trace Config")
                if count := int(segment["numTraces"]):
                    segments.append((description.parent / segment["prefix"].strip('"'), count))
    except (configparser.Error, KeyError, ValueError) as error:
        raise InputError(f"cannot read {path} as a ChipWhisperer project: {error!r}") from error
    if not segments:
        raise InputError(f"{path} has no enabled traces")
    return {name: partial(_join_segments, segments, name) for name in _PROJECT_ARRAYS}


def _section(path: Path, name: str) -> configparser.SectionProxy:
    parser = configparser.RawConfigParser()
    parser.read_string(path.read_text("utf-8-sig"), str(path))
    return parser[name]


def _join_segments(segments: list[tuple[Path, int]], name: str) -> Rows:
    """A segment's array has padding rows after the `count` that were captured."""
    parts: list[Rows] = []
    for prefix, count in segments:
        file = Path(f"{prefix}{name}.npy")
        parts.append(npy_rows(file, str(file)))
        shape, first = parts[-1].shape, parts[0].shape
        if not shape or not 0 < count <= shape[0]:
            raise InputError(f"{file} has shape {shape}, but its project lists {count:,} traces")
        if shape[1:] != first[1:]:
            raise InputError(f"{file} has rows of shape {shape[1:]}, but earlier ones {first[1:]}")
    return JoinedRows(parts, [count for _, count in segments])
