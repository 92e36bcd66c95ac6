"""The folder of build products, which processes may share."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from hushsign.capture.errors import BuildError

KEPT_ENTRIES = 128
# An entry used this recently may belong to a running process.
KEPT_SECONDS = 3600

_KEY_DIGITS = 16
_CHECKSUMS = "checksums.json"


def cache_directory() -> Path:
    """Return the folder for build products: HUSHSIGN_CACHE, or the user's cache folder."""
    folder = os.environ.get("HUSHSIGN_CACHE") or user_cache_path("hushsign")
    # Path.expanduser raises for an unknown user.
    return Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111


def digest(parts: Iterable[bytes | str]) -> str:
    """Return a cache key that changes with any of the parts."""
    state = hashlib.sha256()
    for part in parts:
        state.update(hashlib.sha256(os.fsencode(part)).digest())
    return state.hexdigest()[:_KEY_DIGITS]


def cached(kind: str, key: str, produce: Callable[[Path], None], keep: int = KEPT_ENTRIES) -> Path:
    """Return the cache folder for a `digest`, which `produce` fills if it is missing or damaged.

    The folder appears whole or not at all, and concurrent callers produce it once. Making one
    removes all but the `keep` most recently used of its kind.
    """
    entry = cache_directory() / kind / key
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_suffix(".lock")):
            if not _is_whole(entry):
                _produce(entry, produce)
                _prune(entry.parent, keep)
            os.utime(entry)
    except OSError as error:
        # A cache that is read-only or full still serves what it has.
        if not _is_whole(entry):
            raise BuildError(
                f"cannot fill the build cache {cache_directory()}: {error.strerror or error}; "
                "HUSHSIGN_CACHE names another folder"
            ) from error
    return entry


def _checksum(file: Path) -> str:
    return digest([file.read_bytes()])


def _is_whole(entry: Path) -> bool:
    try:
        checksums = dict(json.loads((entry / _CHECKSUMS).read_bytes()))
        return all(_checksum(entry / name) == checksum for name, checksum in checksums.items())
    except (OSError, ValueError, TypeError):
        return False


def _produce(entry: Path, produce: Callable[[Path], None]) -> None:
    _remove(entry)
    # The compilers of a killed process may still be writing, so no two attempts share a folder.
    with tempfile.TemporaryDirectory(
        ".draft", f"{entry.name}.", entry.parent, ignore_cleanup_errors=True
    ) as draft:
        product = Path(draft, "product")
        product.mkdir()
        produce(product)
        files = (path for path in product.rglob("*") if path.is_file())
        checksums = {str(file.relative_to(product)): _checksum(file) for file in files}
        (product / _CHECKSUMS).write_text(json.dumps(checksums))
        product.rename(entry)


def _remove(entry: Path) -> None:
    for folder in (entry, *entry.parent.glob(f"{entry.name}.*.draft")):
        shutil.rmtree(folder, ignore_errors=True)


def _last_use(entry: Path) -> float:
    try:
        return entry.stat().st_mtime
    except FileNotFoundError:
        return 0


def _prune(folder: Path, keep: int) -> None:
    # Every entry has a lock file, and so has every attempt that failed or was killed.
    entries = [lock.with_suffix("") for lock in folder.glob("[0-9a-f]" * _KEY_DIGITS + ".lock")]
    entries.sort(key=_last_use, reverse=True)
    for rank, entry in enumerate(entries):
        if rank < keep and entry.exists():
            continue
        lock = entry.with_suffix(".lock")
        with suppress(OSError), FileLock(lock, blocking=False):
            if _last_use(entry) < time.time() - KEPT_SECONDS:
                _remove(entry)
                lock.unlink()
