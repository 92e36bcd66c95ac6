"""The folder that holds the results of the leakage table, as JSON and as a page."""

import json
from pathlib import Path

from filelock import FileLock

from hushsign.capture.errors import InputError
from hushsign.files import check_output, output_file
from hushsign.leakage_page import markdown
from hushsign.leakage_table import Result

_PAGE, _DATA = "leakage-results.md", "leakage-results.json"


def check_folder(folder: Path, *, overwrite: bool, merge: bool) -> None:
    """Create it, and raise now if results could not be saved there."""
    if folder.is_file():
        raise InputError(f"{folder} is a file; the results need a folder")
    folder.mkdir(parents=True, exist_ok=True)
    for name in (_PAGE, _DATA):
        check_output(folder / name, overwrite=overwrite or merge)
    if merge:
        _load(folder / _DATA)


def save_results(folder: Path, results: dict[str, Result], *, merge: bool) -> None:
    """With `merge`, the other rows stay, even those that another process is adding."""
    with FileLock(folder / ".lock"):
        results = (_load(folder / _DATA) if merge else {}) | results
        for name, text in ((_DATA, json.dumps(results)), (_PAGE, markdown(results))):
            with output_file(folder / name, overwrite=True) as file:
                file.write(text.encode())


def _load(path: Path) -> dict[str, Result]:
    if not path.exists():
        return {}
    try:
        results = dict(json.loads(path.read_bytes()))
        if all("outcome" in result for result in results.values()):
            markdown(results)  # needs every other field
            return results
    except (ValueError, TypeError, LookupError):
        pass
    raise InputError(f"{path} does not hold results of hushsign leakage")
