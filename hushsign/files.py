"""Output files that appear whole or not at all, and replace nothing unasked."""

import errno
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from typing import BinaryIO

from hushsign.capture.errors import InputError


def check_distinct(paths: Mapping[str, Path]) -> None:
    """Raise if two of the paths, keyed by option, lead to one file."""
    for (first, one), (second, other) in combinations(paths.items(), 2):
        if os.path.realpath(one) == os.path.realpath(other):
            raise InputError(f"{first} and {second} name the same file, {one}")


def check_output(path: Path, *, overwrite: bool) -> None:
    """Raise now, before any slow work, if `path` could not be written."""
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "is not a regular file", str(path))
    if os.path.lexists(path) and not overwrite:
        raise FileExistsError(errno.EEXIST, "already exists; --force replaces it", str(path))
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "no such directory", str(path.parent))


@contextmanager
def output_file(path: Path, *, overwrite: bool, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a stream that becomes `path` once the block succeeds; mode 0600 if `private`."""
    check_output(path, overwrite=overwrite)
    destination = Path(os.path.realpath(path))
    draft = destination.with_name(f".hushsign-{secrets.token_hex(8)}")
    try:
        descriptor = os.open(
            draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666
        )
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        check_output(path, overwrite=overwrite)
        draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)
