"""The base of all errors. It imports nothing, so both `capture` and `analysis` can build on it."""


class HushsignError(Exception):
    """An error that a user can cause or cure; its message is one line that names the cause."""
