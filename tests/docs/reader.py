"""Follows a page as its reader would, and checks the blocks that cannot run here."""

import ast
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import usb1
from docs.manual import ROOT, SOURCE_FOLDERS, blocks, commands
from hardware.rig import Rig

import hushsign
from hushsign.cli.main import build_parser

_USES_USB = re.compile(r"--hardware|hardware=True|hushsign doctor|-m hardware")


class Reader:
    """Works in the current folder, which it fills with the checkout's C side."""

    def __init__(self, run, monkeypatch):
        self._run, self._monkeypatch = run, monkeypatch
        self._names, self._rig = {"__name__": "__main__"}, None
        for folder in SOURCE_FOLDERS:
            shutil.copytree(ROOT / folder, folder)
        for name in ("Makefile", "README.md"):
            shutil.copy(ROOT / name, name)
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        for inherited in ("HUSHSIGN_SCOPE", "MAKEFLAGS"):
            monkeypatch.delenv(inherited, raising=False)
        monkeypatch.setattr(usb1, "USBContext", lambda: pytest.fail("an example opened the USB"))

    def follow(self, text, name):
        for block in blocks(text, name):
            if "file" in block.markers:
                with Path(block.markers["file"]).open("a") as file:
                    file.write(block.text)
            elif block.language != "text":
                self._follow_block(block)

    def _follow_block(self, block):
        if "fake board" in block.markers:
            self._rig = self._rig or Rig(self._monkeypatch, "lite", block.markers["fake board"])
        runs = "not run" not in block.markers
        if block.language in ("python", "prepare"):
            code = compile(block.text, block.place, "exec")
            exec(code, self._names) if runs else _check_python(block)
        elif block.language in ("sh", "console"):
            for command in commands(block):
                self._execute(command, block.place) if runs else _check_command(command)
        else:
            pytest.fail(f"{block.place}: name the block's file, or call it sh, python or text")

    def _execute(self, command, place):
        if command.needs_shell:
            assert not _USES_USB.search(command.line), f"{place}: a shell sees no fake board"
            done = subprocess.run(command.line, shell=True, capture_output=True, text=True)
            status, out, err = done.returncode, done.stdout, done.stderr
        else:
            status, out, err = self._run("", *command.words[1:])
        assert status == command.status, f"{place}: {command.line}\n{out}{err}"
        if command.output is not None:
            pattern = ".*".join(map(re.escape, command.output.split("…")))
            assert re.fullmatch(pattern, out + err, re.S), f"{place}: it printed\n{out}{err}"


def _check_command(command):
    for words in command.parts:
        program, *arguments = [word for word in words if not re.match(r"[A-Z_]+=", word)]
        if program == "hushsign":
            try:
                build_parser().parse_args(arguments)
            except SystemExit as stop:
                raise AssertionError(f"the parser refuses {shlex.join(words)}") from stop
        elif program == "make":
            listed = subprocess.check_output(["make", "help"], text=True)
            goals = {word for word in arguments if re.fullmatch("[a-z][a-z-]*", word)}
            assert goals <= set(re.findall(r"^make (\S+)", listed, re.M)), command.line
        for path in re.findall(r"\b(?:examples|tests|tools)/[\w/.]+", " ".join(words)):
            assert (ROOT / path).exists(), command.line


def _check_python(block):
    for node in ast.walk(ast.parse(block.text)):
        match node:
            case ast.Import() | ast.ImportFrom():
                exec(ast.unparse(node), {})
            case ast.Call(ast.Attribute(ast.Name("hushsign"), name), arguments, keywords):
                signature = inspect.signature(getattr(hushsign, name))
                signature.bind(*arguments, **{keyword.arg: None for keyword in keywords})
