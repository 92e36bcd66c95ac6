#include "core/keccak.h"

#include "core/interleave.h"

#define LANE_BYTES 8

HS_ALWAYS_INLINE void xor_lane(uint32_t even_odd[2], uint32_t low, uint32_t high)
{
    hs_lane lane = hs_lane_interleave((hs_lane){low, high});
    even_odd[0] ^= lane.first;
    even_odd[1] ^= lane.second;
}

/* The bytes of [offset, offset + bytes) that lie in offset's lane. */
static size_t bytes_in_lane(size_t offset, size_t bytes)
{
    size_t room = LANE_BYTES - (offset % LANE_BYTES);
    return bytes < room ? bytes : room;
}

void hs_keccak_xor_bytes(hs_keccak_state *state, const uint8_t *data, size_t offset, size_t bytes)
{
    uint32_t *lane = &state->word[2 * (offset / LANE_BYTES)];
    for (offset %= LANE_BYTES; bytes > 0; offset = 0) {
        if (offset == 0 && bytes >= LANE_BYTES) {
            const uint8_t *end = data + (bytes - (bytes % LANE_BYTES));
#pragma GCC unroll 2
            for (; data != end; data += LANE_BYTES, lane += 2) {
                xor_lane(lane, hs_load_word(data), hs_load_word(data + 4));
            }
            bytes %= LANE_BYTES;
            continue;
        }
        size_t count = bytes_in_lane(offset, bytes);
        uint64_t value = 0;
        for (size_t i = count; i > 0; i--) {
            value = value << 8 | data[i - 1];
        }
        value <<= 8 * offset;
        xor_lane(lane, (uint32_t)value, (uint32_t)(value >> 32));
        lane += 2;
        data += count;
        bytes -= count;
    }
}

void hs_keccak_extract_bytes(const hs_keccak_state *state, uint8_t *out, size_t offset,
                             size_t bytes)
{
    const uint32_t *lane = &state->word[2 * (offset / LANE_BYTES)];
    for (offset %= LANE_BYTES; bytes > 0; offset = 0) {
        if (offset == 0 && bytes >= LANE_BYTES) {
            const uint8_t *end = out + (bytes - (bytes % LANE_BYTES));
#pragma GCC unroll 4
            for (; out != end; out += LANE_BYTES, lane += 2) {
                hs_lane words = hs_lane_deinterleave(lane);
                hs_store_word(out, words.first);
                hs_store_word(out + 4, words.second);
            }
            bytes %= LANE_BYTES;
            continue;
        }
        size_t count = bytes_in_lane(offset, bytes);
        hs_lane words = hs_lane_deinterleave(lane);
        uint64_t value = ((uint64_t)words.second << 32 | words.first) >> (8 * offset);
        for (size_t i = 0; i < count; i++, value >>= 8) {
            out[i] = (uint8_t)value;
        }
        lane += 2;
        out += count;
        bytes -= count;
    }
}
