"""What all plots share."""

from io import BytesIO
from os import PathLike
from typing import Self

from matplotlib.figure import Figure

from hushsign.analysis.errors import AnalysisError

LIGHT, DARK, RED = "#9ecae1", "#2171b5", "#cb181d"


class InlineFigure(Figure):
    """Shows itself in a notebook without pyplot and its global state."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()

    def saved(self, path: str | PathLike[str] | None) -> Self:
        """The figure, after writing it to `path` if there is one."""
        if path is not None:
            try:
                self.savefig(path)
            except ValueError as error:
                raise AnalysisError(f"cannot write {path}: {error}") from error
        return self
