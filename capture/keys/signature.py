"""Says what a signature file of the wrong length holds."""

from contextlib import suppress

from hushsign.capture.config import SETS
from hushsign.capture.errors import InputError
from hushsign.capture.keys.raw import name_length
from hushsign.capture.keys.text import decode_text, find_blocks

# Room for the longest signature as a C array in UTF-16.
MAX_SIGNATURE_FILE_BYTES = 1 << 17

_DECODERS = {"hex": "xxd -r -p", "base64": "base64 -d"}


def explain_length(data: bytes, parameter_set: int) -> str:
    """Return why `data`, a file's first bytes, is no raw signature of the parameter set."""
    length = SETS[parameter_set].signature
    reason = f"it is not {length} bytes long, as a raw ML-DSA-{parameter_set} signature is"
    hint = _hint(data, length)
    return f"{reason}; {hint}" if hint else reason


def _hint(data: bytes, length: int) -> str | None:
    if not data:
        return "the file is empty"
    if name := name_length(len(data)):
        return f"it has the length of {name}"
    if data[length:] in (b"\n", b"\r\n"):
        return "a line break follows its last byte"
    with suppress(InputError):
        for spelling, _ in find_blocks(decode_text(data))[:1]:
            if spelling in _DECODERS:
                return f"it is {spelling} text: decode it first, as with {_DECODERS[spelling]}"
            return f"it is PEM text, labelled {spelling}"
    return None
