"""The parts of a documentation page that a make target writes."""

from pathlib import Path

from hushsign.capture.toolchain import CROSS_COMPILER, run_tool

_END = "<!-- to here -->\n"


class GeneratedPart:
    """Make it before the measurements, so that a page without its markers fails at once.

    A page with several parts gives each a `name`.
    """

    def __init__(self, page: Path, target: str, name: str = "") -> None:
        self._page = page
        self._begin = f"<!-- make {target} writes {f'{name} ' if name else ''}from here -->\n"
        self._split()

    def replace(self, text: str) -> None:
        """The rest of the page stays as it is now, with any edits made during a long run."""
        head, tail = self._split()
        self._page.write_text(f"{head}{self._begin}\n{text.strip()}\n\n{_END}{tail}", "utf-8")

    def _split(self) -> tuple[str, str]:
        head, _, rest = self._page.read_text("utf-8").partition(self._begin)
        _, end, tail = rest.partition(_END)
        if not end:
            raise SystemExit(f"{self._page} needs {self._begin.strip()}, then {_END.strip()}")
        return head, tail


def compiler() -> str:
    """The compiler's name and version, on which the figures depend."""
    version = run_tool([CROSS_COMPILER, "-dumpversion"], Path.cwd(), "anything")
    return f"{CROSS_COMPILER} {version.strip()}"
