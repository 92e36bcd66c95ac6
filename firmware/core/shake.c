#include "core/shake.h"

void hs_shake_init(hs_shake *shake, uint32_t rate)
{
    KeccakP1600_StaticInitialize();
    KeccakP1600_Initialize(&shake->state);
    shake->rate = rate;
    shake->position = 0;
}

/* How many of the wanted bytes the current block offers, after moving on from a full one. */
static size_t next_run(hs_shake *shake, size_t wanted)
{
    if (shake->position == shake->rate) {
        KeccakP1600_Permute_24rounds(&shake->state);
        shake->position = 0;
    }
    size_t room = shake->rate - shake->position;
    return wanted < room ? wanted : room;
}

void hs_shake_absorb(hs_shake *shake, const uint8_t *data, size_t bytes)
{
    while (bytes > 0) {
        size_t run = next_run(shake, bytes);
        KeccakP1600_AddBytes(&shake->state, data, shake->position, run);
        shake->position += (uint32_t)run;
        data += run;
        bytes -= run;
    }
}

void hs_shake_finish(hs_shake *shake)
{
    static const uint8_t suffix_and_first_pad_bit = 0x1f;
    hs_shake_absorb(shake, &suffix_and_first_pad_bit, 1);
    hs_sponge_flip_last_bit(&shake->state, shake->rate);
    shake->position = shake->rate;
}

void hs_shake_squeeze(hs_shake *shake, uint8_t *out, size_t bytes)
{
    while (bytes > 0) {
        size_t run = next_run(shake, bytes);
        KeccakP1600_ExtractBytes(&shake->state, out, shake->position, run);
        shake->position += (uint32_t)run;
        out += run;
        bytes -= run;
    }
}
