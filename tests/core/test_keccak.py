import hashlib
import random
import re

import pytest
from core.library import cortex_m, host
from hypothesis import given
from hypothesis import strategies as st

RATES = {128: 168, 256: 136}
SHAKE_STATE_BYTES = 208


@pytest.fixture(params=["host", "cortex-m4f", "cortex-m3"])
def library(request):
    return host(44, 1) if request.param == "host" else cortex_m(request.param, 44, 1)


def permute(library, data):
    state, out = bytearray(200), bytearray(200)
    library.call("hs_keccak_xor_bytes", state, data, 0, 200)
    library.call("hs_keccak_permute", state)
    library.call("hs_keccak_extract_bytes", state, out, 0, 200)
    return out


def shake(library, strength, pieces, lengths):
    state = bytearray(SHAKE_STATE_BYTES)
    library.call("hs_shake_init", state, RATES[strength])
    for piece in pieces:
        library.call("hs_shake_absorb", state, piece, len(piece))
    library.call("hs_shake_finish", state)
    outputs = [bytearray(length) for length in lengths]
    for out in outputs:
        library.call("hs_shake_squeeze", state, out, len(out))
    return b"".join(outputs)


def test_permutation_matches_xkcp(library, vectors):
    text = (vectors / "xkcp/KeccakF-1600-IntermediateValues.txt").read_text()
    inputs = re.findall(r"Input of permutation:\n(.*)", text)
    outputs = re.findall(r"State after permutation:\n(.*)", text)
    assert len(inputs) == 2
    for before, after in zip(inputs, outputs, strict=True):
        assert permute(library, bytes.fromhex(before)) == bytes.fromhex(after)


@pytest.mark.parametrize("strength", RATES)
def test_shake_matches_xkcp(library, vectors, strength):
    text = (vectors / f"xkcp/ShortMsgKAT_SHAKE{strength}.txt").read_text()
    cases = re.findall(r"Len = (\d+)\nMsg = (\w+)\nSqueezed = (\w+)", text)
    whole_bytes = [case for case in cases if int(case[0]) % 8 == 0]
    assert len(whole_bytes) > RATES[strength]
    for bits, message, squeezed in whole_bytes:
        data, expected = bytes.fromhex(message)[: int(bits) // 8], bytes.fromhex(squeezed)
        assert shake(library, strength, [data], [len(expected)]) == expected


@given(
    st.sampled_from(list(RATES)),
    st.lists(st.binary(max_size=400), max_size=5),
    st.lists(st.integers(0, 400), min_size=1, max_size=5),
)
def test_shake_in_any_pieces_matches_hashlib(strength, pieces, lengths):
    expected = hashlib.new(f"shake_{strength}", b"".join(pieces)).digest(sum(lengths))
    assert shake(host(44, 1), strength, pieces, lengths) == expected


@pytest.mark.parametrize("cpu", ["cortex-m4f", "cortex-m3"])
def test_assembly_permutation_matches_portable(cpu):
    for data in [b"\xff" * 200, *(random.Random(seed).randbytes(200) for seed in range(20))]:
        state, expected = bytearray(data), bytearray(data)
        cortex_m(cpu, 44, 1).call("hs_keccak_permute", state)
        host(44, 1).call("hs_keccak_permute", expected)
        assert state == expected


def test_state_is_bit_interleaved(library):
    for bit in range(0, 1600, 7):
        state = bytearray(200)
        library.call("hs_keccak_xor_bytes", state, bytes([1 << bit % 8]), bit // 8, 1)
        lane, position = divmod(bit, 64)
        assert int.from_bytes(state, "little") == 1 << 64 * lane + 32 * (bit % 2) + position // 2
