"""A Zarr store whose writes survive a power cut."""

import asyncio
import os
import secrets
from pathlib import Path

from zarr.core.buffer import Buffer
from zarr.storage import LocalStore

DRAFT_SUFFIX = ".partial"


class SyncedStore(LocalStore):
    """A file keeps its old content until the new is on the disk, and `set` returns after that."""

    async def set(self, key: str, value: Buffer) -> None:
        await asyncio.to_thread(self._replace, Path(key), value)

    def _replace(self, key: Path, value: Buffer) -> None:
        file = self.root / key
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{secrets.token_hex(8)}{DRAFT_SUFFIX}")
        try:
            draft.write_bytes(value.as_buffer_like())
            sync(draft)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
        for folder in key.parents:
            sync(self.root / folder)


def sync(path: Path) -> None:
    """Wait until a file's content, or the names in a folder, are on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
