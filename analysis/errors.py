"""The error that analysis raises for data it cannot judge."""

from hushsign.errors import HushsignError


class AnalysisError(HushsignError, ValueError):
    """The traces or options allow no verdict; the message names the cause."""
