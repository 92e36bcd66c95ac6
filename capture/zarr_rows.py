"""Opens Zarr arrays without trusting them: no codec that runs code, and no made-up chunk."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import zarr
from zarr.errors import ContainsArrayError
from zarr.storage import LocalStore

from hushsign.capture.errors import InputError
from hushsign.capture.rows import MAX_ROWS, Rows, in_chunks, reading

# Zarr would run any installed codec that a file names, and one of them is pickle.
_CODECS = {
    *("bytes", "transpose", "vlen-utf8", "sharding_indexed", "shuffle", "delta"),
    *("blosc", "bz2", "gzip", "lz4", "lzma", "zlib", "zstd"),
    *("adler32", "crc32", "crc32c", "fletcher32"),
}
_CHUNK_KEY = re.compile(r"(?:c[./])?(\d+(?:[./]\d+)*)")


def open_group(path: Path) -> zarr.Group:
    if not any((path / name).is_file() for name in ("zarr.json", ".zgroup")):
        raise InputError(f"{path} is not a trace store: it holds no zarr.json")
    with reading(f"{path} as a trace store"):
        store = LocalStore(path.absolute(), read_only=True)
        try:
            return zarr.open_group(store, mode="r", use_consolidated=False)
        except ContainsArrayError:
            raise InputError(f"{path} is one Zarr array; name the group that holds it") from None


def array_names(path: Path) -> list[str]:
    """The arrays at the top of a group, found without opening any."""
    described = (*path.glob("*/zarr.json"), *path.glob("*/.zarray"))
    return sorted({file.parent.name for file in described})


def zarr_rows(path: Path, name: str, limit: int = MAX_ROWS) -> Rows:
    """The array `name` of the group at `path`, or its first `limit` rows."""
    what = f"{name} in {path}"
    with reading(what):
        array = open_group(path).get(name)
        if not isinstance(array, zarr.Array):
            raise InputError(f"{path} has no array named {name}")
        layout: Any = array.metadata.to_dict()
        codecs = layout.get("codecs") or [*(layout["filters"] or ()), layout["compressor"]]
        if unknown := set(_codec_names(codecs)) - _CODECS:
            raise InputError(
                f"{what} needs the codec {min(unknown)}, which is never run; "
                "save it with Zarr's default compression"
            )
        rows = Rows(what, array.shape, array.dtype, array.__getitem__, fill=array.fill_value or 0)
        rows = rows.first(min(limit, array.shape[0]))
        chunk = array.shards or array.chunks
        return in_chunks(rows, chunk, _corners(path / name, chunk))


def _codec_names(codecs: Iterable[Any]) -> Iterator[str]:
    """Format 2 has `id` where format 3 has `name`, and a shard has codecs of its own."""
    for codec in filter(None, codecs):
        yield codec["id"] if "id" in codec else codec["name"].removeprefix("numcodecs.")
        for inner in ("codecs", "index_codecs"):
            yield from _codec_names(codec.get("configuration", {}).get(inner, ()))


def _corners(folder: Path, chunk: Sequence[int]) -> Iterator[list[int]]:
    """Zarr's own count tries every chunk of the shape, however large that claims to be."""
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            key = _CHUNK_KEY.fullmatch(file.relative_to(folder).as_posix())
            place = re.split("[./]", key[1]) if key else []
            if len(place) == len(chunk) and file.is_file():
                yield [int(number) * size for number, size in zip(place, chunk, strict=True)]
