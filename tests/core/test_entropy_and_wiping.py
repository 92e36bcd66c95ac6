import hashlib
import struct

import pytest
from core.library import NULL, cortex_m, host

ENTROPY_ERROR = -3
READY, FAULT = 1, 4


def read(library, entropy):
    out = bytearray(b"\xa5" * 12)
    return library.call("hs_entropy_read", entropy, out, 3), out


def test_callback():
    library = host(44, 1)
    library.seed_entropy(b"seed", failing_draw=2)
    assert read(library, library.entropy) == (0, hashlib.shake_128(b"seed").digest(12))
    assert read(library, library.entropy) == (ENTROPY_ERROR, bytes(12))


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (READY, (0, b"abcd" * 3)),
        (READY | FAULT, (ENTROPY_ERROR, bytes(12))),
        (FAULT, (ENTROPY_ERROR, bytes(12))),
        (0, (ENTROPY_ERROR, bytes(12))),
    ],
)
def test_registers(status, expected):
    library = host(44, 1)
    library.call("use_registers", status, int.from_bytes(b"abcd", "little"))
    assert read(library, library.entropy) == expected

    library = cortex_m("cortex-m3", 44, 1)
    registers = library.harness.allocate(struct.pack("<I4s", status, b"abcd"))
    entropy = struct.pack("<6I", 0, 0, registers, registers + 4, READY | 2, FAULT | 8)
    assert read(library, entropy) == expected


def test_register_reads_keep_up_with_the_rng():
    library = cortex_m("cortex-m3", 44, 1)
    for words in (0, 500):
        assert library.call("hs_entropy_read", library.entropy, bytearray(2000), words) == 0
        assert library.profile.rng_words == words
    assert library.profile.cycles < 1.2 * 53 * words


@pytest.mark.parametrize("entropy", [NULL, bytes(64)], ids=["null", "empty"])
def test_missing_source(entropy):
    assert read(host(44, 1), entropy) == (ENTROPY_ERROR, bytes(12))


def test_assembly_wipe_at_every_alignment():
    library = cortex_m("cortex-m3", 44, 1)
    machine, address = library.harness.machine, library.harness.allocate(bytes(160))
    for start in range(4, 8):
        for length in range(140):
            machine.write(address, b"\xff" * 160)
            library.call("hs_wipe", address + start, length)
            assert machine.read(address, 160) == (b"\xff" * start + bytes(length)).ljust(
                160, b"\xff"
            )
