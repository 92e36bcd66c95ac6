"""The target's commands over SimpleSerial 2.1, with every reply checked."""

import logging
import shutil
import struct
import time
import warnings
from functools import cache, partial
from types import ModuleType
from typing import Any

from hushsign.capture.errors import LinkError, Status, TargetError, library_errors

_OFFSET = struct.Struct("<I")
# Of a reply: the first COBS byte, the kind and the length; then the CRC and the closing zero.
_HEADER_BYTES, _TRAILER_BYTES = 3, 2

MAX_PAYLOAD_BYTES = 249
UPLOAD_CHUNK_BYTES = MAX_PAYLOAD_BYTES - _OFFSET.size
# With its acknowledgement, a reply of this size fits the scope's 200-byte receive buffer.
DOWNLOAD_CHUNK_BYTES = 128
REPLY_TIMEOUT_MS = 1000
# Ample for the scope's receive buffer and for a reply that is still under way.
_DRAIN_READS, _QUIET_SECONDS = 16, 0.05

_line_errors = library_errors("the serial line failed")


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


def drain(usart: Any, pause: float = 0) -> None:
    """Drop what the target has sent, looking again after each `pause`.

    This stands in for the library's loops, which never end if the target never stops sending.
    """
    for _ in range(_DRAIN_READS):
        time.sleep(pause)
        if not (waiting := usart.inWaiting()):
            return
        usart.read(waiting, REPLY_TIMEOUT_MS)


def _reset_comms(serial: Any) -> None:
    serial.write(bytes(2))  # ends a frame that the target has half read
    drain(serial.ser.cwlite_usart, _QUIET_SECONDS)


class Link:
    """A serial line to the target through `scope`, real or emulated."""

    @_line_errors
    def __init__(self, scope: Any) -> None:
        chipwhisperer = import_chipwhisperer()
        # The library enlarges its reads for this very class, and would not for a subclass.
        self.serial = chipwhisperer.targets.SimpleSerial2()
        self.serial.reset_comms = partial(_reset_comms, self.serial)
        self.serial.flush = lambda: None  # connecting calls this after reset_comms
        chipwhisperer.target(scope, lambda: self.serial, flush_on_err=False)
        self._awaiting_reply = False

    def command(
        self, code: str, variant: int = 0, data: bytes = b"", timeout_ms: int = REPLY_TIMEOUT_MS
    ) -> bytes:
        """Run one command and return its data, if it has any."""
        self.send(code, variant, data)
        return self.receive(timeout_ms)

    def query(self, code: str, length: int, data: bytes = b"") -> bytes:
        """Run one command that answers with exactly `length` bytes."""
        reply = self.command(code, data=data)
        if len(reply) != length:
            raise LinkError(f"the target sent {len(reply)} bytes where {length} were due")
        return reply

    @_line_errors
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

    @_line_errors
    def resynchronise(self) -> None:
        """Drop whatever was under way, once the target has been reset."""
        self.serial.reset_comms()
        self._awaiting_reply = False

    def upload(self, data: bytes) -> None:
        """Replace the content of the target's input buffer."""
        for offset in range(0, len(data) or 1, UPLOAD_CHUNK_BYTES):
            chunk = data[offset : offset + UPLOAD_CHUNK_BYTES]
            self.command("u", data=_OFFSET.pack(offset) + chunk)

    def download(self, length: int) -> bytes:
        """Return the target's output buffer, which must hold `length` bytes."""
        return b"".join(
            self.query("d", min(DOWNLOAD_CHUNK_BYTES, length - offset), _OFFSET.pack(offset))
            for offset in range(0, length, DOWNLOAD_CHUNK_BYTES)
        )

    @_line_errors
    def _read_frame(self, timeout_ms: int) -> tuple[str, bytes]:
        # The library's read_cmd only logs a short frame or a bad CRC, and overlooks bad COBS.
        wire = self._read(_HEADER_BYTES, timeout_ms)
        length = wire[-1]
        wire += self._read(length + _TRAILER_BYTES, REPLY_TIMEOUT_MS)
        frame = bytearray(wire)
        self.serial._unstuff_data(frame)
        kind, payload = frame[1], bytes(frame[_HEADER_BYTES:-_TRAILER_BYTES])
        body = [kind, length, *payload]
        intact = self.serial._stuff_data([0, *body, self.serial._calc_crc(body), 0])
        if length > MAX_PAYLOAD_BYTES or list(wire) != intact:
            raise LinkError("the target's reply has a bad CRC or bad framing")
        return chr(kind), payload

    def _read(self, length: int, timeout_ms: int) -> bytes:
        text: str = self.serial.read(length, timeout_ms)
        if len(text) != length:
            raise LinkError(f"the target sent no valid reply within {timeout_ms} ms")
        return text.encode("latin-1")
