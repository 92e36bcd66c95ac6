/* The peripherals that a traced function may touch: the RNG, the trigger and constants. */
#include "machine.h"

static inline void quarter_round(row *x, size_t a, size_t b, size_t c, size_t d)
{
    FOR_LANES (lane) {
        uint32_t va = x[a].at[lane], vb = x[b].at[lane], vc = x[c].at[lane], vd = x[d].at[lane];
        va += vb;
        vd = rotate_right(vd ^ va, 16);
        vc += vd;
        vb = rotate_right(vb ^ vc, 20);
        va += vb;
        vd = rotate_right(vd ^ va, 24);
        vc += vd;
        vb = rotate_right(vb ^ vc, 25);
        x[a].at[lane] = va;
        x[b].at[lane] = vb;
        x[c].at[lane] = vc;
        x[d].at[lane] = vd;
    }
}

/* ChaCha20 with a 64-bit block counter, and the index of the trace as nonce. */
static void add_chacha_input(machine *m)
{
    const uint64_t block = m->rng_words / RNG_BLOCK_WORDS;
    uint32_t common[14] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    memcpy(common + 4, m->job->rng_key, sizeof m->job->rng_key);
    common[12] = (uint32_t)block;
    common[13] = (uint32_t)(block >> 32);
    for (size_t word = 0; word < 14; word++) {
        FOR_LANES (lane) {
            m->rng_block[word].at[lane] += common[word];
        }
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        const uint64_t trace = m->job->first_trace + lane_trace(m, lane);
        m->rng_block[14].at[lane] += (uint32_t)trace;
        m->rng_block[15].at[lane] += (uint32_t)(trace >> 32);
    }
}

static void refill_rng(machine *m)
{
    memset(m->rng_block, 0, sizeof m->rng_block);
    add_chacha_input(m);
    for (size_t round = 0; round < 20; round++) {
        const size_t slant = round % 2;
        for (size_t i = 0; i < 4; i++) {
            quarter_round(m->rng_block, i, 4 + (i + slant) % 4, 8 + (i + 2 * slant) % 4,
                          12 + (i + 3 * slant) % 4);
        }
    }
    add_chacha_input(m);
}

const port *find_readable_port(const machine *m, uint32_t address)
{
    for (size_t i = 0; i < m->job->port_count; i++) {
        const port *candidate = &m->job->ports[i];
        if (candidate->address == (address & ~3U) && candidate->kind <= PORT_RNG) {
            return candidate;
        }
    }
    return NULL;
}

const row *read_port(machine *m, uint32_t address)
{
    const port *source = find_readable_port(m, address);
    if (!source) {
        fault(m, FAULT_UNMAPPED, address);
    }
    if (source->kind == PORT_CONSTANT) {
        fill(&m->high, source->value);
        return &m->high;
    }
    if (m->rng_words % RNG_BLOCK_WORDS == 0) {
        refill_rng(m);
    }
    const uint64_t index = m->rng_words++;
    row *word = &m->rng_block[index % RNG_BLOCK_WORDS];
    for (size_t lane = 0; index < m->job->chosen_words && lane < LANES; lane++) {
        word->at[lane] = m->job->chosen_rng[lane_trace(m, lane) * m->job->chosen_words + index];
    }
    return word;
}

void write_port(machine *m, uint32_t address, const row *value)
{
    bool known = false;
    for (size_t i = 0; i < m->job->port_count; i++) {
        const port *candidate = &m->job->ports[i];
        if (candidate->address == (address & ~3U) && candidate->kind > PORT_RNG) {
            known = true;
            if (common_value(m, value, FAULT_BRANCHES_DIFFER) & candidate->value) {
                m->trigger = candidate->kind == PORT_TRIGGER_HIGH;
            }
        }
    }
    if (!known) {
        fault(m, FAULT_UNMAPPED, address);
    }
}
