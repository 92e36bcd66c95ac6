"""The check of a run of samples that a user asks for."""

from hushsign.analysis.errors import AnalysisError


def check_window(window: range, samples: int) -> None:
    if not isinstance(window, range) or window.step != 1:
        raise AnalysisError(f"a window must be range(FIRST, STOP), not {window!r}")
    if not 0 <= window.start < window.stop <= samples:
        raise AnalysisError(
            f"the window {window.start}:{window.stop} is not a run within {samples:,} samples"
        )
