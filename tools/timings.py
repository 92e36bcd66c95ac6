"""Time every command, Python entry point and notebook, and rewrite the table of docs/timings.md."""

import argparse
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate
from tqdm import tqdm

import hushsign
from hushsign.capture.cache import cache_directory
from hushsign.cli.main import COMMANDS
from tools.page import GeneratedPart, compiler
from tools.timing_rows import INPUTS, ONLY_DATA, ROWS, Row, Run

_PRELUDE = "import json, os, time\nfrom pathlib import Path\nimport hushsign\n"
_TIMED_CALL = """
{prepare}
hushsign.{name}
clocks = lambda: (time.perf_counter(), time.process_time() + sum(os.times()[2:4]))
before = clocks()
{code}
print(json.dumps([now - then for now, then in zip(clocks(), before)]))
"""
_NOTEBOOK = "import nbclient, nbformat\nnbclient.execute(nbformat.read({code!r}, 4))"
_MAXRSS_PER_MIB = 1 << (20 if sys.platform == "darwin" else 10)


class Cost(NamedTuple):
    """Seconds, and the peak resident memory of the largest process in MiB."""

    wall: float
    cpu: float
    memory: float


class Timer:
    """Runs each job in a process of its own, in one folder that holds the inputs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._hushsign = str(Path(sys.executable).with_name("hushsign"))
        # No scope has this serial number, so `doctor` leaves a connected board alone.
        self._environment = os.environ | {"HUSHSIGN_SCOPE": "none"}

    def measure(self, row: Row, run: Run) -> Cost:
        """Time `run`, and again if it had to fill the cache."""
        self._provide(run.prepare + run.code)
        entries = set(cache_directory().glob("*/*/"))
        cost = self._time(row, run)
        if not run.cold and set(cache_directory().glob("*/*/")) - entries:
            cost = self._time(row, run)
        return cost

    def _provide(self, code: str) -> None:
        for name, recipe in INPUTS.items():
            if name in code and not (self._folder / name).exists():
                self._provide(recipe.replace(name, ""))
                self._spawn([sys.executable, "-c", _PRELUDE + recipe], self._environment)

    def _time(self, row: Row, run: Run) -> Cost:
        shutil.rmtree(out := self._folder / "out", ignore_errors=True)
        out.mkdir()
        environment = self._environment | ({"HUSHSIGN_CACHE": str(out)} if run.cold else {})
        if row.kind == "command":
            return self._spawn([self._hushsign, *shlex.split(run.code)], environment, run.status)[0]
        if row.kind == "notebook":
            script = _NOTEBOOK.format(code=run.code)
            return self._spawn([sys.executable, "-c", script], environment)[0]
        script = _PRELUDE + _TIMED_CALL.format(prepare=run.prepare, name=row.name, code=run.code)
        cost, output = self._spawn([sys.executable, "-c", script], environment)
        wall, cpu = json.loads(output.splitlines()[-1])
        return Cost(wall, cpu, cost.memory)

    def _spawn(
        self, command: list[str], environment: dict[str, str], status: int = 0
    ) -> tuple[Cost, str]:
        start = time.perf_counter()
        with subprocess.Popen(
            command,
            cwd=self._folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            assert process.stdout
            output = process.stdout.read()
            _, ending, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(ending)
        wall = time.perf_counter() - start
        if process.returncode != status:
            raise SystemExit(f"{shlex.join(command)} exited with {process.returncode}:\n{output}")
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(wall, cpu, usage.ru_maxrss / _MAXRSS_PER_MIB), output


def untimed(rows: list[Row]) -> list[str]:
    """Name the commands and entry points that have no row."""
    wanted = {("command", name) for name in COMMANDS}
    wanted |= {("python", name) for name in dir(hushsign) if name not in ONLY_DATA}
    return sorted(map(" ".join, wanted - {(row.kind, row.name) for row in rows}))


def table(rows: list[Row]) -> str:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        timer = Timer(Path(folder))
        for row in tqdm(rows, "timings", leave=False, disable=None):
            lines.append([f"`{row.title}`"])
            for run in row.runs:
                wall, cpu, memory = timer.measure(row, run)
                lines[-1] += [run.label, f"{wall:.2f}", f"{cpu:.2f}", f"{memory:.0f}"]
    figures = ["Wall s", "CPU s", "MiB"]
    return tabulate(
        [line + [""] * (9 - len(line)) for line in lines],
        ["", "Small", *figures, "Large", *figures],
        "pipe",
        disable_numparse=True,
        colalign=["left", *["left", "right", "right", "right"] * 2],
    )


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return found[1] if found else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument(
        "--only", nargs="+", metavar="PATTERN", help="print these rows, as in '*sign*'; write none"
    )
    args = parser.parse_args()
    if missing := untimed(ROWS):
        parser.error(f"tools/timing_rows.py has no row for: {', '.join(missing)}")
    if args.only:
        rows = [row for row in ROWS if any(fnmatch(row.title, each) for each in args.only)]
        if not rows:
            parser.error("no row matches")
        print(table(rows))
        return
    part = GeneratedPart(args.page, "timings")
    machine = f"{os.cpu_count()} cores of {processor()}, Python {platform.python_version()}"
    part.replace(f"Measured on {machine}, {compiler()}.\n\n{table(ROWS)}")
    print(f"{args.page} is up to date.")


if __name__ == "__main__":
    main()
