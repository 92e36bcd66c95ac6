"""The target's commands over SimpleSerial 2.1, with every reply checked."""

import logging
import shutil
import struct
import warnings
from functools import cache
from types import ModuleType
from typing import Any

from hushsign.capture.errors import LinkError, Status, TargetError, library_errors

MAX_PAYLOAD_BYTES = 249
UPLOAD_CHUNK_BYTES = MAX_PAYLOAD_BYTES - 4
# With its acknowledgement, a reply of this size fits the scope's 200-byte receive buffer.
DOWNLOAD_CHUNK_BYTES = 128
REPLY_TIMEOUT_MS = 1000


@cache
def import_chipwhisperer() -> ModuleType:
    """Import the library, undoing its changes to logging and removing its log files.

    Its log would otherwise hold the frames that carry key shares.
    """
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    with warnings.catch_warnings(action="ignore"):  # that it uses pkg_resources
        import chipwhisperer

    root.handlers[:] = handlers
    root.setLevel(level)
    for logger in chipwhisperer.chipwhisperer_loggers:
        for handler in logger.handlers:
            handler.close()
        logger.handlers = [logging.NullHandler()]
    shutil.rmtree(chipwhisperer.log_dir, ignore_errors=True)
    module: ModuleType = chipwhisperer
    return module


class Link:
    """A serial line to the target through `scope`, real or emulated."""

    @library_errors("the serial line failed")
    def __init__(self, scope: Any) -> None:
        chipwhisperer = import_chipwhisperer()
        self.serial = chipwhisperer.target(
            scope, chipwhisperer.targets.SimpleSerial2, flush_on_err=False
        )
        self._awaiting_reply = False

    def command(
        self, code: str, variant: int = 0, data: bytes = b"", timeout_ms: int = REPLY_TIMEOUT_MS
    ) -> bytes:
        """Run one command and return its data, if it has any."""
        self.send(code, variant, data)
        return self.receive(timeout_ms)

    @library_errors("the serial line failed")
    def send(self, code: str, variant: int = 0, data: bytes = b"") -> None:
        """Start a command; `receive` must follow."""
        if self._awaiting_reply:
            raise LinkError("an earlier command never finished; reset the device")
        self._awaiting_reply = True
        self.serial.send_cmd(code, variant, data)

    def receive(self, timeout_ms: int = REPLY_TIMEOUT_MS) -> bytes:
        """Wait for the end of a command; raise TargetError unless it succeeded."""
        kind, payload = self._read_frame(timeout_ms)
        data = b""
        if kind == "r":
            data = payload
            kind, payload = self._read_frame(REPLY_TIMEOUT_MS)
        if kind != "e" or len(payload) != 1 or payload[0] not in set(Status):
            raise LinkError("the target's reply does not end with a known status")
        self._awaiting_reply = False
        if payload[0] != Status.OK:
            raise TargetError(Status(payload[0]))
        return data

    @library_errors("the serial line failed")
    def resynchronise(self) -> None:
        """Drop whatever was under way, once the target has been reset."""
        self.serial.reset_comms()
        self._awaiting_reply = False

    def upload(self, data: bytes) -> None:
        """Replace the content of the target's input buffer."""
        for offset in range(0, len(data) or 1, UPLOAD_CHUNK_BYTES):
            chunk = data[offset : offset + UPLOAD_CHUNK_BYTES]
            self.command("u", data=struct.pack("<I", offset) + chunk)

    def download(self, length: int) -> bytes:
        """Return the target's output buffer, which must hold `length` bytes."""
        data = b"".join(
            self.command("d", data=struct.pack("<I", offset))
            for offset in range(0, length, DOWNLOAD_CHUNK_BYTES)
        )
        if len(data) != length:
            raise LinkError(f"the target sent {len(data)} bytes where {length} were due")
        return data

    @library_errors("the serial line failed")
    def _read_frame(self, timeout_ms: int) -> tuple[str, bytes]:
        # read_cmd only logs a short frame or a bad CRC, and returns the damaged data.
        frame = self.serial.read_cmd(timeout=timeout_ms)
        if frame is None:
            raise LinkError(f"the target sent no valid reply within {timeout_ms} ms")
        frame = bytes(frame)
        if len(frame) != frame[2] + 5 or frame[-1] != 0:
            raise LinkError("the target's reply was cut short")
        if self.serial._calc_crc(frame[1:-2]) != frame[-2]:
            raise LinkError("the target's reply has a bad CRC")
        return chr(frame[1]), frame[3:-2]
