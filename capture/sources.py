"""The firmware's sources, and private copies of them for make to work in."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hushsign.capture.cache import digest

# The checkout and the installed package both hold these folders beside capture/.
SOURCE_ROOT = Path(__file__).resolve().parent.parent
_FOLDERS = ("firmware", "masking", "gadgets", "shuffle")
_SUFFIXES = {".c", ".h", ".S", ".inc", ".ld", ".mk", ".py"}


class Sources:
    """The files as they are now; an edit during a build does not reach it."""

    def __init__(self) -> None:
        self._files = {
            path.relative_to(SOURCE_ROOT): path.read_bytes()
            for folder in _FOLDERS
            for path in sorted((SOURCE_ROOT / folder).rglob("*"))
            if path.suffix in _SUFFIXES and not path.name.startswith(".")
        }
        self.key = digest([*map(str, self._files), *self._files.values()])

    @contextmanager
    def tree(self, parent: Path, made: Mapping[Path, bytes] | None = None) -> Iterator[Path]:
        """Yield a temporary copy, in which make takes the files `made` earlier as up to date.

        make cannot name a path with a space in it; here it sees relative paths only.
        """
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            tree = Path(folder)
            now = tree.stat().st_mtime_ns
            for path, content in {**self._files, **(made or {})}.items():
                (tree / path).parent.mkdir(parents=True, exist_ok=True)
                (tree / path).write_bytes(content)
                os.utime(tree / path, ns=(now, now))
            yield tree
