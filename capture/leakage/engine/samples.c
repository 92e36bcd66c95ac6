/* The leakage model: Hamming weights and distances, buffered and handed to traces or sums. */
#include "machine.h"

#if defined(__AVX512VPOPCNTDQ__)
static inline uint32_t weight(uint32_t x)
{
    return (uint32_t)__builtin_popcount(x);
}
#else
/* Without a vector instruction for it the builtin would leave the loop scalar. */
static inline uint32_t weight(uint32_t x)
{
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x += x >> 4;
    x &= 0x0f0f0f0f;
    x += x >> 16;
    return (x + (x >> 8)) & 0x3f;
}
#endif

static void copy_to_traces(machine *m)
{
    const replay_job *job = m->job;
    const size_t pending = m->pending, columns = job->window_end - job->window_start;
    for (size_t lane = 0; lane < m->active; lane++) {
        int16_t *out = job->trace_rows + (m->first + lane) * columns;
        out += m->flushed - job->window_start;
        const size_t position = sample_position(lane);
        for (size_t i = 0; i < pending; i++) {
            out[i] = m->chunk[i].at[position];
        }
    }
}

void flush_samples(machine *m)
{
    if (m->job->sums) {
        add_power_sums(m);
    } else if (m->job->trace_rows) {
        copy_to_traces(m);
    }
    m->flushed += m->pending;
    m->pending = 0;
}

/* Counts a sample, and returns where it goes if it lies in the window. */
static inline sample_row *next_sample(machine *m, component part)
{
    const replay_job *job = m->job;
    if (!m->sampling) {
        return NULL;
    }
    const uint64_t index = m->samples++;
    if (index < job->window_start || index >= job->window_end) {
        if (job->components) {
            *(uint8_t *)journal_extend(m, job->components, 1) = (uint8_t)part;
        }
        return NULL;
    }
    if (m->pending == CHUNK_SAMPLES) {
        flush_samples(m);
    }
    return &m->chunk[m->pending++];
}

/* Returns the distance that one lane of the latch moves. */
static inline uint32_t move(row *latch, const row *value, size_t lane)
{
    const uint32_t changed = latch->at[lane] ^ value->at[lane];
    latch->at[lane] = value->at[lane];
    return weight(changed);
}

void drive(machine *m, component part, row *latch, const row *value)
{
    sample_row *out = next_sample(m, part);
    if (!out) {
        copy_row(latch, value);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < QUARTER; i++) {
        out->packed[i] = move(latch, value, i) | move(latch, value, i + QUARTER) << 8 |
                         move(latch, value, i + 2 * QUARTER) << 16 |
                         move(latch, value, i + 3 * QUARTER) << 24;
    }
}

void write_register(machine *m, unsigned reg, const row *value)
{
    sample_row *out = next_sample(m, COMPONENT_REGISTER);
    if (out) {
#pragma omp simd
        for (size_t i = 0; i < QUARTER; i++) {
            out->packed[i] = weight(value->at[i]) | weight(value->at[i + QUARTER]) << 8 |
                             weight(value->at[i + 2 * QUARTER]) << 16 |
                             weight(value->at[i + 3 * QUARTER]) << 24;
        }
    }
    drive(m, COMPONENT_OVERWRITE, &m->reg[reg], value);
}
