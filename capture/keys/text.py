"""Finds the bytes that a text file spells: as PEM, hex, a C array or base64."""

import base64
import json
import re
from itertools import groupby
from typing import NamedTuple

from hushsign.capture.errors import InputError

# A shorter run of hex digits is a title or a date.
_MIN_HEX_DIGITS = 32

# asn1crypto's PEM reader skips a block that is cut short and any character that is not base64.
_PEM_BLOCK = re.compile(
    r"-----BEGIN ([A-Z][A-Z0-9 .#-]{0,40}?)-----(.*?)(-----END \1-----|$)", re.S
)
_COMMENT = re.compile(r"/\*.*?(\*/|$)|(//|#)[^\n]*", re.S)
_END_OF_LABEL = re.compile(rf"[=:][ \t]*+(?=(0x)?[0-9a-f]{{{_MIN_HEX_DIGITS}}})|[{{}}]")
_HEX_LINE = re.compile(r"(0x|[0-9a-f:,\s])*+")
_C_BYTES = re.compile(r"(0x[0-9a-f]{1,2}\b[,\s]*+)++")


class Block(NamedTuple):
    """Bytes, and how they were spelled: a PEM label, "hex" or "base64"."""

    spelling: str
    data: bytes


def decode_text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace")


def is_text(data: bytes) -> bool:
    """Tell UTF-8 text from random bytes; 32 of those pass for it less than once in 2^34 times."""
    return not re.search("[\0-\x08\x0e-\x1f\ufffd]", data.decode("utf-8", "replace"))


def find_blocks(text: str) -> list[Block]:
    """Return every PEM block; failing that the whole as base64, or every run of hex lines."""
    if "-----BEGIN " in text or "-----END " in text:
        return _pem_blocks(text)
    runs, data = _hex_runs(text), _decode_base64(text)
    # Hex is valid base64 too, and in base64 a line of zeros is valid hex.
    if data and len(data) >= _MIN_HEX_DIGITS // 2 and 2 * sum(map(len, runs)) < len(text.strip()):
        return [Block("base64", data)]
    return [Block("hex", _decode_hex(run)) for run in runs]


def _pem_blocks(text: str) -> list[Block]:
    blocks = []
    for label, body, end in _PEM_BLOCK.findall(text):
        if not end:
            raise InputError(f"its {label} has no END line: the file is cut short or damaged")
        if "Proc-Type: 4,ENCRYPTED" in body:
            blocks.append(Block(f"ENCRYPTED {label}", b""))
            continue
        # In JSON and in environment variables a line break is often spelled with a backslash.
        data = _decode_base64(re.sub(r"\\[rn]", "", body))
        if data is None and not label.startswith("PGP"):
            raise InputError(f"its {label} is not valid base64: the file is damaged")
        blocks.append(Block(label, data or b""))
    if not blocks or len(blocks) != text.count("-----END "):
        raise InputError("a PEM block has no valid BEGIN line: the file is cut short or damaged")
    return blocks


def _hex_runs(text: str) -> list[str]:
    lines = "\n".join(text.lower().splitlines())
    lines = _END_OF_LABEL.sub(" label\n", _COMMENT.sub("", lines).replace("}", "\n}"))
    groups = groupby(lines.split("\n"), lambda line: bool(_HEX_LINE.fullmatch(line)))
    runs = ["\n".join(map(str.strip, run)).strip() for is_hex, run in groups if is_hex]
    return [run for run in runs if len(re.findall("[0-9a-f]", run)) >= _MIN_HEX_DIGITS]


def _decode_hex(run: str) -> bytes:
    if _C_BYTES.fullmatch(run):
        return bytes(int(number, 16) for number in run.replace(",", " ").split())
    try:
        return bytes.fromhex(run.removeprefix("0x").replace("\n", "").replace(":", " "))
    except ValueError:
        # Wider words would leave the byte order open, and numbers without 0x may be decimal.
        raise InputError(
            "its hex digits do not make whole bytes: write them as 1f2e, 1f:2e or 0x1f, 0x2e"
        ) from None


def _decode_base64(text: str) -> bytes | None:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        return None
