"""A report as one HTML page that needs no other file, and runs no script."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from hushsign.analysis.tvla.report import Leak, Report
from hushsign.sites import Site

_LEAKS_SHOWN = 100
_NOTES_PER_LINE = 4
_CONTEXT_LINES = 4
_LINE_CHARACTERS = 300
# Debug information can name any path, so only what looks like source code is opened.
_SOURCE_SUFFIXES = (".c", ".h", ".s", ".inc", ".asm", ".cc", ".cpp", ".hpp", ".rs")
_SOURCE_BYTES = 16 << 20

Notes = list[tuple[Leak, Site]]


@dataclass(frozen=True)
class _Line:
    number: int
    text: str
    notes: Notes


def render_page(report: Report, setup: Mapping[str, object], roots: Sequence[Path]) -> str:
    """`setup` is listed as given. Source files with relative names are sought in `roots`."""
    image = BytesIO()
    report.plot().savefig(image, format="png")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    return template.render(
        report=report,
        setup=setup,
        plot=b64encode(image.getvalue()).decode(),
        leaks=report.leaks[:_LEAKS_SHOWN],
        listings=list(_listings(report.leaks, roots)),
        notes_per_line=_NOTES_PER_LINE,
    )


def _listings(leaks: Sequence[Leak], roots: Sequence[Path]) -> Iterator[tuple[str, list[_Line]]]:
    """For each file, the lines around its leaks; none if it cannot be read."""
    files: dict[str, dict[int, Notes]] = defaultdict(lambda: defaultdict(list))
    for leak in leaks:
        for source in leak.sources:
            if source.line:
                files[source.file][source.line].append((leak, source))
    for name, notes in files.items():
        text = _source_lines(name, roots)
        around = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
        numbers = sorted({line + step for line in notes for step in around})
        shown = [number for number in numbers if 1 <= number <= len(text)]
        yield name, [_Line(n, text[n - 1][:_LINE_CHARACTERS], notes.get(n, [])) for n in shown]


def _source_lines(name: str, roots: Sequence[Path]) -> list[str]:
    for root in roots:
        try:
            path = (root / name).resolve()
            is_source = path.suffix.lower() in _SOURCE_SUFFIXES and path.is_file()
            if is_source and path.stat().st_size <= _SOURCE_BYTES:
                # Not splitlines: a compiler does not count a form feed as a line.
                return path.read_text("utf-8-sig", "replace").removesuffix("\n").split("\n")
        except (OSError, ValueError):
            continue
    return []
