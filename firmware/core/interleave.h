/* Conversion between a Keccak lane's low and high words and its even and odd bits.
 *
 * Number a bit by its word and its position. Interleaving rotates that six-bit number by one
 * place, which is five exchanges of the word bit with a position bit. */
#ifndef HS_CORE_INTERLEAVE_H
#define HS_CORE_INTERLEAVE_H

#include "core/bytes.h"

typedef struct {
    uint32_t first, second; /* low and high, or even and odd */
} hs_lane;

HS_ALWAYS_INLINE hs_lane hs_lane_exchange(hs_lane lane, unsigned distance, uint32_t mask)
{
    uint32_t difference = ((lane.first >> distance) ^ lane.second) & mask;
    return (hs_lane){lane.first ^ (difference << distance), lane.second ^ difference};
}

#ifdef __ARM_FEATURE_DSP
HS_ALWAYS_INLINE hs_lane hs_lane_exchange_halves(hs_lane lane)
{
    hs_lane out;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(out.first) : "r"(lane.first), "r"(lane.second));
    __asm__("pkhtb %0, %2, %1, asr #16" : "=r"(out.second) : "r"(lane.first), "r"(lane.second));
    return out;
}
#else
HS_ALWAYS_INLINE hs_lane hs_lane_exchange_halves(hs_lane lane)
{
    return hs_lane_exchange(lane, 16, 0x0000ffff);
}
#endif

HS_ALWAYS_INLINE hs_lane hs_lane_interleave(hs_lane lane)
{
    lane = hs_lane_exchange_halves(lane);
    lane = hs_lane_exchange(lane, 8, 0x00ff00ff);
    lane = hs_lane_exchange(lane, 4, 0x0f0f0f0f);
    lane = hs_lane_exchange(lane, 2, 0x33333333);
    return hs_lane_exchange(lane, 1, 0x55555555);
}

HS_ALWAYS_INLINE hs_lane hs_lane_deinterleave(const uint32_t even_odd[2])
{
    hs_lane lane = hs_lane_exchange((hs_lane){even_odd[0], even_odd[1]}, 1, 0x55555555);
    lane = hs_lane_exchange(lane, 2, 0x33333333);
    lane = hs_lane_exchange(lane, 4, 0x0f0f0f0f);
    lane = hs_lane_exchange(lane, 8, 0x00ff00ff);
    return hs_lane_exchange_halves(lane);
}

#endif
