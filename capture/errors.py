"""What can go wrong between the user, the build and the board."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from hushsign.errors import HushsignError


class InputError(HushsignError, ValueError):
    """An argument is outside what the product accepts."""


class BuildError(HushsignError):
    """A tool is missing or a compilation failed; `log` holds the tool's whole output."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class DoesNotFitError(BuildError):
    """The image, its static data and its stack need more memory than the chip has."""

    def __init__(self, message: str, missing_bytes: int = 0) -> None:
        super().__init__(message)
        self.missing_bytes = missing_bytes


class LinkError(HushsignError):
    """The target's reply was late, damaged or not the one asked for."""


class HardwareError(HushsignError):
    """The scope is missing, or flashing or a capture failed."""


@contextmanager
def library_errors(
    what: str, remedy: str = "", kind: type[HushsignError] = HardwareError
) -> Iterator[None]:
    """Name what failed, for libraries that raise exceptions of many unrelated types."""
    try:
        yield
    except HushsignError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        cause = f"{cause} is missing" if isinstance(error, KeyError) else cause
        raise kind(f"{what}: {cause}{'; ' if remedy else ''}{remedy}") from error


class EmulatorError(HushsignError):
    """The emulated firmware did something that would fail on the chip."""


class Status(IntEnum):
    """The byte that ends each command; mirrors firmware/target/status.h."""

    OK = 0
    UNKNOWN_COMMAND = 1
    BAD_CRC = 2
    BAD_LENGTH = 4
    BAD_FRAME = 5
    BAD_ARGUMENT = 16
    BAD_OFFSET = 17
    NO_KEY = 18
    NO_MESSAGE = 19
    CONTEXT_TOO_LONG = 20
    BAD_KEY = 21
    RNG_FAILED = 22
    INVALID_SIGNATURE = 23
    OPERATION_FAILED = 24
    FAULT_DETECTED = 25
    BAD_INPUT = 26
    NOT_SEEDED = 32


class TargetError(HushsignError):
    """The target refused a command, for the reason in `status`, and still serves."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return f"the target answered {self.status.name}: {_REASONS[self.status]}"


_REASONS = {
    Status.UNKNOWN_COMMAND: "it has no such command",
    Status.BAD_CRC: "the frame was damaged on the way",
    Status.BAD_LENGTH: "the data has the wrong length",
    Status.BAD_FRAME: "the frame is not valid COBS",
    Status.BAD_ARGUMENT: "the command has no such variant",
    Status.BAD_OFFSET: "a chunk is out of order or beyond the data",
    Status.NO_KEY: "no key is loaded",
    Status.NO_MESSAGE: "no message was sent",
    Status.CONTEXT_TOO_LONG: "a context holds at most 255 bytes",
    Status.BAD_KEY: "the private key has a coefficient out of range, or contradicts itself",
    Status.FAULT_DETECTED: "its checks found a fault or a corrupt key; load the key again",
    Status.RNG_FAILED: "its random number generator failed",
    Status.INVALID_SIGNATURE: "the signature is not valid",
    Status.OPERATION_FAILED: "the operation failed",
    Status.BAD_INPUT: "the operation's input holds a value out of range",
    Status.NOT_SEEDED: "the chip has no RNG, and the host has not seeded it since its last reset",
}
