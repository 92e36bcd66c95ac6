"""First inputs for the C harnesses, in the layouts that those define."""

import struct

from hushsign.capture.parameters import PARAMETERS, N

RAW, REQUEST, DAMAGED, UPLOAD, OPERATE = range(5)
ZEROS, NOISE, KEY, PUBLIC_KEY, SIGNED, SEED = range(6)
MOST_OPERATIONS = 25


def edit(field, index, value):
    return struct.pack("<BHB", field, index, value)


def step(kind, code=0, variant=0, data=b""):
    return bytes([kind, code, variant, len(data)]) + data


def request(code, variant=0, data=b""):
    return step(REQUEST, ord(code), variant, data)


def commands(config):
    seeded, download = request("x", data=bytes(32)), request("d", data=bytes(4))
    loaded, mu = seeded + step(UPLOAD, KEY) + request("k"), request("h", data=bytes(64))
    yield from (request(code) for code in "vwilt")
    yield step(RAW, data=bytes.fromhex("02 76 01 02 79 00"))
    yield step(RAW, data=b"line noise")
    yield step(DAMAGED, ord("m"), data=b"text")
    yield request("u", data=bytes(8)) + request("u", data=struct.pack("<II", 4, 1))
    yield step(UPLOAD, ZEROS)
    yield seeded + step(UPLOAD, SEED, 1) + request("g") + mu + request("c")
    yield seeded + step(UPLOAD, KEY, data=edit(0, 0, 1)) + request("k")
    yield seeded + request("n", 1) + step(UPLOAD, SEED) + request("g") + download
    yield loaded + request("b") + request("m", data=b"text") + request("s", 1) + download
    yield loaded + request("s") + request("o")
    yield loaded + mu + step(UPLOAD, SEED) + request("s", 2)
    yield step(UPLOAD, PUBLIC_KEY) + request("b", 1) + step(UPLOAD, SIGNED) + request("c")
    for operation in range(MOST_OPERATIONS):
        yield seeded + step(OPERATE, KEY, operation, edit(0, 0, 0)) + download
        yield seeded + step(OPERATE, ZEROS, operation, edit(0, 0, 1)) + download
        for content, challenge in _challenges(config):
            yield seeded + step(OPERATE, content, operation, challenge)


def _challenges(config):
    """Edits that give `attack-product` or `sparse-multiply` a challenge of tau ones."""
    terms = range(PARAMETERS[config.set].tau)
    if config.profile == "plain":
        yield KEY, b"".join(edit(0, config.sizes.private_key + 4 + i, 1) for i in terms)
    else:
        yield ZEROS, b"".join(edit(0, config.shares * N + 4 * i, 1) for i in terms)


def signatures(config):
    rows, omega = PARAMETERS[config.set].rows, PARAMETERS[config.set].omega
    yield from (bytes([0]) + edit(field, 0, 0) for field in range(6))
    yield bytes([1, 0])
    yield bytes([2, *[2] * rows, *range(2 * rows)])
    yield bytes([2, omega, *[0] * (rows - 1), *range(omega)])
    yield bytes([3]) + edit(0, 0, 7) + edit(1, 1, 7)


def private_keys(config):
    for way in range(3):
        yield bytes([way]) + edit(0, 0, 0) + edit(3, 0, 1)
