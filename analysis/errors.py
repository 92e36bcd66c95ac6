"""The error that analysis raises for data it cannot judge."""


class AnalysisError(ValueError):
    """The traces or options allow no verdict; the message names the cause."""
