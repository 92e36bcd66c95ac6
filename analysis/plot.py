"""What all plots share."""

from io import BytesIO

from matplotlib.figure import Figure


class InlineFigure(Figure):
    """Shows itself in a notebook without pyplot and its global state."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()
