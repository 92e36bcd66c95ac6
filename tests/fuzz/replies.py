"""Replies to the host: a Link takes exactly the intact ones, and a Device fails only by name.

An input is a byte that picks a call, then frames as `damage, kind, length, data`. They get their
CRC and COBS here, unless `damage` then changes a byte or cuts the frame short.
"""

import contextlib
import io
import struct
from types import SimpleNamespace
from unittest import mock

from board.framing import decode, reply

from hushsign.capture.config import Config
from hushsign.capture.device import Device
from hushsign.capture.errors import InputError, LinkError, Status, TargetError
from hushsign.capture.protocol import MAX_PAYLOAD_BYTES

CONFIG = Config(44, profile="plain", board="stm32f3")
PUBLIC_KEY, PRIVATE_KEY = bytes(CONFIG.sizes.public_key), bytes(CONFIG.sizes.private_key)
CALLS = (
    Device.identify,
    Device.cycles,
    Device.keygen,
    lambda device: device.run("step", b""),
    lambda device: device.verify(PUBLIC_KEY, b"text", b""),
    lambda device: (device.load_key(PRIVATE_KEY), device.sign(b"text")),
    lambda device: device.sign_mu(bytes(64), bytes(32)),
)
# A frame with this bit in its kind comes as many times as its damage says, and intact.
REPEATED = 0x80


class ScriptedScope:
    """The part of a scope that chipwhisperer's SimpleSerial2 uses, with its replies set ahead."""

    def __init__(self, wire):
        self._usb, self._wire = self, io.BytesIO(wire)

    def _get_usart(self):
        return self

    def _getNAEUSB(self):  # noqa: N802
        return self

    def check_feature(self, name):
        return True

    def init(self, **line_settings):
        pass

    def write(self, data):
        pass

    def read(self, length, timeout=0):
        return self._wire.read(length)

    def inWaiting(self):  # noqa: N802
        return 0


def seeds():
    def frame(kind, data, damage=0):
        return bytes([damage, kind, len(data)]) + data

    def successes(count):
        return frame(ord("e") | REPEATED, b"\0", count)

    def answer(data, count=1):
        return frame(ord("r") | REPEATED, data, count)

    def output(length):
        return answer(bytes(128), length // 128) + answer(bytes(range(length % 128)))

    identity = answer(bytes([44, 1, 1]) + b"plain stm32f3 build")
    description = answer(struct.pack("<II", 0, 5) + b"step")
    scripts = [
        (0, identity),
        (1, frame(ord("r"), b"\x01\0\0\x02") + frame(ord("e"), b"\0")),
        (2, successes(3) + output(len(PUBLIC_KEY + PRIVATE_KEY))),
        (3, identity + description + successes(3) + output(5)),
        (5, successes(17) + output(CONFIG.sizes.signature)),
        (6, successes(4) + output(CONFIG.sizes.signature)),
    ]
    verdicts = (Status.OK, Status.INVALID_SIGNATURE, Status.NO_MESSAGE)
    scripts += [(4, successes(14) + frame(ord("e"), bytes([status]))) for status in verdicts]
    return (bytes([call]) + script for call, script in scripts)


def check(data):
    if not data:
        return
    wire = b"".join(_frames(io.BytesIO(data[1:])))
    try:
        outcome = _connect(wire).link.command("v")
    except TargetError as error:
        outcome = error.status
    except LinkError:
        outcome = None
    assert outcome == _first_outcome(wire)
    with contextlib.suppress(InputError, LinkError, TargetError):
        CALLS[data[0] % len(CALLS)](_connect(wire))


def _frames(script):
    while len(header := script.read(3)) == 3:
        damage, kind, length = header
        frame = bytearray(reply(chr(kind & ~REPEATED), script.read(min(length, MAX_PAYLOAD_BYTES))))
        if kind & REPEATED:
            status = reply("e", b"\0") if frame[1] == ord("r") else b""
            yield (frame + status) * (damage % 32)
        elif damage % 2:
            yield frame[: damage // 2]
        else:
            frame[damage // 8 % len(frame)] ^= damage % 8 // 2
            yield frame


def _connect(wire):
    board = SimpleNamespace(firmware=SimpleNamespace(config=CONFIG), scope=ScriptedScope(wire))
    with mock.patch("time.sleep"):  # the library waits for a real line to settle
        return Device(board, random_bytes=bytes)


def _first_outcome(wire):
    """The first command's data, its refusal, or None if its reply is not intact."""
    frames, data = [decode(frame) for frame in wire.split(b"\0", 2)[:-1]], b""
    if frames and frames[0] and frames[0][0] == "r" and frames[0][1]:
        data = frames.pop(0)[1]
    for status in Status:
        if frames[:1] == [("e", bytes([status]))]:
            return data if status == Status.OK else status
    return None
