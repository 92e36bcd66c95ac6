"""The part of a documentation page that a make target writes."""

from pathlib import Path

_END = "<!-- to here -->\n"


class GeneratedPart:
    """Read before the measurements, so that a page without its markers fails at once."""

    def __init__(self, page: Path, target: str) -> None:
        self._page, self._begin = page, f"<!-- make {target} writes from here -->\n"
        self._head, rest = page.read_text().split(self._begin)
        self.text, self._tail = rest.split(_END)

    def replace(self, text: str) -> None:
        self._page.write_text(f"{self._head}{self._begin}\n{text.rstrip()}\n\n{_END}{self._tail}")
