/* Exact sums of the powers of each sample, by class. */
#include "machine.h"

enum {
    MAX_POWERS = 6
};

/* A sample is at most 32, so 32 bits hold a pass's sum of fourth powers. */
_Static_assert(LANES < 1 << 12, "a pass's sums overflow");

static inline void sum_powers(uint64_t sums[MAX_POWERS], const sample_row *samples,
                              const sample_row *in_class, size_t order)
{
    uint32_t first = 0, second = 0, third = 0, fourth = 0;
    uint64_t fifth = 0, sixth = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        const uint32_t x = samples->at[lane] & in_class->at[lane];
        const uint32_t square = x * x, cube = square * x;
        first += x;
        second += square;
        third += order > 1 ? cube : 0;
        fourth += order > 1 ? square * square : 0;
        fifth += order > 2 ? cube * square : 0;
        sixth += order > 2 ? cube * cube : 0;
    }
    const uint64_t all[MAX_POWERS] = {first, second, third, fourth, fifth, sixth};
    memcpy(sums, all, sizeof all);
}

static inline void add_order(machine *m, size_t order)
{
    const replay_job *job = m->job;
    size_t index = (m->flushed - job->window_start) * 4 * order;
    for (size_t i = 0; i < m->pending; i++) {
        for (size_t label = 0; label < 2; label++) {
            uint64_t sums[MAX_POWERS];
            sum_powers(sums, &m->chunk[i], &m->in_class[label], order);
            for (size_t power = 0; power < 2 * order; power++, index++) {
                if (job->sum_bytes == sizeof(uint32_t)) {
                    ((uint32_t *)job->sums)[index] += (uint32_t)sums[power];
                } else {
                    ((uint64_t *)job->sums)[index] += sums[power];
                }
            }
        }
    }
}

void add_power_sums(machine *m)
{
    /* A constant order lets the compiler drop the unused powers. */
    switch (m->job->order) {
    case 1:
        add_order(m, 1);
        break;
    case 2:
        add_order(m, 2);
        break;
    default:
        add_order(m, 3);
    }
}
