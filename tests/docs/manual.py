"""The manual's pages, and the code blocks in them. docs/development.md describes the markers."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCE_FOLDERS = ("examples", "firmware", "gadgets", "masking", "shuffle", "tools")
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)

_MARKER = re.compile(r"<!-- (not run|fake board|file): (\S.*?) -->\s*")
_PREPARATION = re.compile(r"<!-- prepare\n(.*)-->\s*", re.S)
_SHELL_SYNTAX = re.compile(r"[|&;<>$`]")


class Block(NamedTuple):
    place: str
    language: str
    text: str
    markers: dict[str, str]


class Command(NamedTuple):
    line: str
    status: int
    output: str | None

    @property
    def words(self):
        return shlex.split(self.line, comments=True)

    @property
    def needs_shell(self):
        return self.words[0] != "hushsign" or any(map(_SHELL_SYNTAX.search, self.words))

    @property
    def parts(self):
        """The words of each program that the line runs, up to any redirection."""
        pieces = re.split(r"&&|[|&;]|\$\(|\)|\s[<>]+\s*\S+", self.line.partition(" #")[0])
        return [words for words in map(shlex.split, pieces) if words]


def blocks(text, name):
    markers = {}
    for token in MARKDOWN.parse(text):
        place = f"{name}:{token.map[0] + 1}" if token.map else name
        comments = token.content if token.type == "html_block" else ""
        if preparation := _PREPARATION.fullmatch(comments):
            yield Block(place, "prepare", preparation[1], {})
        elif marker := _MARKER.fullmatch(comments):
            markers[marker[1]] = marker[2]
        elif token.type in ("fence", "code_block"):
            yield Block(place, token.info, token.content, markers)
            markers = {}
        else:
            assert not markers, f"{place}: a marker belongs right before a code block"


def commands(block):
    text = block.text.replace("\\\n", "")
    if block.language == "console":
        lines = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
    else:
        lines = [(line, None) for line in text.splitlines() if shlex.split(line, comments=True)]
    for line, output in lines:
        status = re.search(r"# exit (\d+)", line)
        yield Command(line, int(status[1]) if status else 0, output)
