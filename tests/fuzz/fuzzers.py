"""Builds and runs one harness, in C or in Python, and reads the lines that it reached."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from fuzz import seeds

from hushsign.capture.toolchain import run_make

ROOT = Path(__file__).resolve().parents[2]
OBJECTS = "build/fuzz"
# libFuzzer limits its peak memory, and on Linux a child's starts at its parent's: pytest's, here.
IN_A_GRANDCHILD = ("sh", "-c", '"$@"; exit', "sh")
# Signing with a corrupt key may take all its attempts. Anything slower is a hang.
TIMEOUT_SECONDS = 120


class Bug(NamedTuple):
    """A control: in a copy of `file`, `wrong` replaces `right`; the finding has `symptom`."""

    file: str
    right: str
    wrong: str
    symptom: str

    def plant(self, copy):
        source = (ROOT / self.file).read_text()
        if source.count(self.right) != 1:
            raise LookupError(f"{self.file} must hold {self.right!r} exactly once")
        copy.write_text(source.replace(self.right, self.wrong))


@dataclass(frozen=True)
class Run:
    """`lines` tells, for each (file, function, line) of the parsers, whether it was reached."""

    executions: int
    findings: list[str]
    lines: dict[tuple[str, str, int], bool]

    @classmethod
    def total(cls, runs):
        lines = {}
        for run in runs:
            lines |= {
                line: reached or lines.get(line, False) for line, reached in run.lines.items()
            }
        findings = [finding for run in runs for finding in run.findings]
        return cls(sum(run.executions for run in runs), findings, lines)

    @property
    def missed(self):
        return sorted(line for line, reached in self.lines.items() if not reached)


class Fuzzer:
    """Keeps its seeds, its corpus, its log and any input that fails in `folder`."""

    def __init__(self, campaign, folder):
        self.campaign, self.folder = campaign, folder.resolve()
        shutil.rmtree(self.folder, ignore_errors=True)
        for name in ("seeds", "corpus"):
            (self.folder / name).mkdir(parents=True)

    def run(self, *flags):
        """Fuzz from the seeds, with these flags of libFuzzer."""
        files = {f"seeds/{index}": seed for index, seed in enumerate(self.seeds())}
        for name, seed in files.items():
            (self.folder / name).write_bytes(seed)
        # Listed, since the order of a folder differs between machines.
        flags += (f"-seed_inputs={','.join(files)}",)
        flags += (f"-timeout={TIMEOUT_SECONDS}", "-reload=0", "-print_final_stats=1")
        log = self.folder / "log"
        with log.open("wb") as stream:
            status = self.execute(
                [*IN_A_GRANDCHILD, *self.command, *flags, "corpus"], stream, check=False
            )
        text = log.read_text(errors="replace")
        executions = re.search(r"stat::number_of_executed_units: (\d+)", text)
        if status == 0:
            return Run(int(executions[1]), [], self.reached_lines())
        cause = re.search(r"(?:SUMMARY:|Uncaught Python exception: ===)\s+(.*)", text)
        if executions is None or cause is None:
            raise RuntimeError(f"the fuzzer did not run to its end:\n{text[-2000:]}")
        return Run(int(executions[1]), [f"{cause[1]} (see {log})"], {})

    def execute(self, command, output, check=True):
        return subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=output,
            stderr=output,
            check=check,
        ).returncode


class CFuzzer(Fuzzer):
    def __init__(self, campaign, folder, config, bug=None):
        super().__init__(campaign, folder)
        self.config, self.program = config, self.folder / "fuzzer"
        self.command = [self.program, "-detect_leaks=0", "-max_len=1024"]
        self.environment = {"LLVM_PROFILE_FILE": "counts.profraw"}
        options = {
            "HARNESS": campaign.harness,
            "PROGRAM": self.program,
            "PARSERS": " ".join(campaign.files),
            "SET": config.set,
            "PROFILE": config.profile,
            "SHARES": config.shares,
            "MEMORY": config.memory,
            "OUT": OBJECTS,
        }
        if bug:
            options |= {"ORIGINAL": bug.file, "COPY": self.folder / "planted.c"}
            bug.plant(options["COPY"])
        with FileLock(ROOT / OBJECTS / "lock"):
            run_make("tests/fuzz/fuzzer.mk", "fuzzer", options, ROOT, campaign.name)

    def seeds(self):
        return getattr(seeds, self.campaign.harness)(self.config)

    def reached_lines(self):
        self.execute(["llvm-profdata", "merge", "counts.profraw", "-o", "counts"], None)
        export = ["llvm-cov", "export", "-format=lcov", "-instr-profile=counts", self.program]
        lines = {}
        for record in subprocess.check_output(export, cwd=self.folder, text=True).split("SF:")[1:]:
            file = os.path.relpath(record.splitlines()[0], ROOT)
            starts = {int(at): name for at, name in re.findall(r"FN:(\d+),(?:.*:)?(\w+)", record)}
            function = None
            for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.MULTILINE):
                function = starts.get(int(line), function)
                if self.campaign.includes(file, function):
                    lines[file, function, int(line)] = count != "0"
        return lines


class PythonFuzzer(Fuzzer):
    def __init__(self, campaign, folder, bug=None):
        super().__init__(campaign, folder)
        self.command = [sys.executable, "-m", "fuzz.python_harness", campaign.harness]
        search_path = [ROOT / "tests"]
        if bug:
            shutil.copytree(ROOT / "hushsign", self.folder / "hushsign")
            shutil.copytree(ROOT / "capture", self.folder / "hushsign/capture")
            bug.plant(self.folder / "hushsign" / bug.file)
            search_path.append(self.folder)
        self.environment = {"PYTHONPATH": os.pathsep.join(map(str, search_path))}
        self.environment |= {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}

    def seeds(self):
        return importlib.import_module(f"fuzz.{self.campaign.harness}").seeds()

    def reached_lines(self):
        """Replays the corpus, since atheris counts branches of bytecode and not lines."""
        tool = [sys.executable, "-m", "coverage"]
        inputs = [*self.folder.glob("seeds/*"), *self.folder.glob("corpus/*")]
        replay = ["-m", "fuzz.replay", self.campaign.harness, *inputs]
        self.execute([*tool, "run", "--data-file=counts", *replay], None)
        files = [str(ROOT / file) for file in self.campaign.files]
        self.execute([*tool, "json", "--quiet", "--data-file=counts", *files], None)
        lines = {}
        for path, report in json.loads((self.folder / "coverage.json").read_text())[
            "files"
        ].items():
            file = os.path.relpath(self.folder / path, ROOT)
            for function, counts in report["functions"].items():
                if function and self.campaign.includes(file, function):
                    lines |= {(file, function, line): False for line in counts["missing_lines"]}
                    lines |= {(file, function, line): True for line in counts["executed_lines"]}
        return lines
