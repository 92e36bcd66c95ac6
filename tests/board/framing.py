"""SimpleSerial's frames, written apart from the target's and the library's."""


def crc(data):
    """The remainder of data times x^8, by long division over GF(2)."""
    remainder = int.from_bytes(data, "big") << 8
    while remainder >> 8:
        remainder ^= 0x14D << (remainder.bit_length() - 9)
    return remainder


def stuff(body):
    return b"".join(bytes([len(run) + 1]) + run for run in body.split(b"\0")) + b"\0"


def request(code, data=b"", variant=0, length=None):
    return _seal(bytes([ord(code), variant, len(data) if length is None else length]) + data)


def reply(kind, data):
    return _seal(bytes([ord(kind), len(data)]) + data)


def decode(frame):
    """The kind and data of a reply without its closing zero, or None if it is not intact."""
    runs, rest = [], frame
    while rest:
        runs.append(rest[1 : rest[0]])
        rest = rest[rest[0] :]
    body = b"\0".join(runs)
    if not 3 <= len(body) <= 252:
        return None
    kind, data = chr(body[0]), body[2:-1]
    return (kind, data) if reply(kind, data) == frame + b"\0" else None


def _seal(body):
    return stuff(body + bytes([crc(body)]))
