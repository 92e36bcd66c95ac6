"""The folder of build products, which processes may share."""

import hashlib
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


def cache_directory() -> Path:
    """Return the folder for build products: HUSHSIGN_CACHE, or the user's cache folder."""
    return Path(os.environ.get("HUSHSIGN_CACHE") or user_cache_path("hushsign")).absolute()


def digest(parts: Iterable[bytes | str]) -> str:
    """Return a cache key that changes with any of the parts."""
    state = hashlib.sha256()
    for part in parts:
        state.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return state.hexdigest()[:16]


def cached(kind: str, key: str, produce: Callable[[Path], None], keep: int = KEPT_ENTRIES) -> Path:
    """Return the cache folder for `key`, which `produce` fills the first time.

    The folder appears whole or not at all, and concurrent callers produce it once. Making one
    removes all but the `keep` most recently used of its kind.
    """
    folder = cache_directory() / kind / key
    if folder.is_dir():
        with suppress(OSError):  # A read-only cache still serves.
            os.utime(folder)
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f"{key}.lock"):
            if not folder.is_dir():
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    product = Path(scratch, key)
                    product.mkdir()
                    produce(product)
                    product.rename(folder)
        _prune(folder.parent, keep)
    except OSError as error:
        raise BuildError(f"cannot fill the build cache (set HUSHSIGN_CACHE): {error}") from error
    return folder


def _prune(entries: Path, keep: int) -> None:
    used = {}
    # Only what `cached` itself makes: entries, locks, and the scratch of a killed process.
    for pattern in ("[0-9a-f]" * 16, "[0-9a-f]" * 16 + ".lock", "tmp" + "?" * 8):
        for path in entries.glob(pattern):
            with suppress(FileNotFoundError):
                used[path] = path.stat().st_mtime
    newest = sorted((path for path in used if path.is_dir()), key=used.__getitem__, reverse=True)
    for path in used.keys() - newest[:keep]:
        if used[path] > time.time() - KEPT_SECONDS:
            continue
        with suppress(FileNotFoundError), tempfile.TemporaryDirectory(dir=entries) as scratch:
            # Moved first, so that nobody finds half an entry.
            shutil.move(path, scratch)
