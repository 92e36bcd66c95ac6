/* What passes between the host and each trace: inputs, outputs and openings. */
#include "machine.h"

/* How many of a span's remaining bytes lie in the word at `done`. */
static uint32_t bytes_in_word(const span *place, uint32_t done)
{
    const uint32_t room = 4 - (place->address + done) % 4;
    return place->bytes - done < room ? place->bytes - done : room;
}

/* Host and target are both little-endian. A constant size compiles to one move. */
static inline void copy_bytes(uint8_t *to, const uint8_t *from, uint32_t bytes)
{
    if (bytes == 4) {
        __builtin_memcpy(to, from, 4);
    } else {
        memcpy(to, from, bytes);
    }
}

static void write_input(machine *m, const span *place)
{
    for (uint32_t done = 0; done < place->bytes; done += bytes_in_word(place, done)) {
        const uint32_t address = place->address + done, bytes = bytes_in_word(place, done);
        row *word = place->reg == REG_NONE ? word_row(m, address) : &m->reg[place->reg];
        for (size_t lane = 0; lane < LANES; lane++) {
            copy_bytes((uint8_t *)&word->at[lane] + address % 4,
                       place->data + lane_trace(m, lane) * place->bytes + done, bytes);
        }
    }
}

static void read_output(machine *m, const span *place)
{
    for (uint32_t done = 0; done < place->bytes; done += bytes_in_word(place, done)) {
        const uint32_t address = place->address + done, bytes = bytes_in_word(place, done);
        const row *word = place->reg == REG_NONE ? peek_row(m, address) : &m->reg[place->reg];
        for (size_t lane = 0; lane < m->active; lane++) {
            copy_bytes(place->data + (m->first + lane) * place->bytes + done,
                       (const uint8_t *)&word->at[lane] + address % 4, bytes);
        }
    }
}

void write_inputs(machine *m)
{
    for (size_t i = 0; i < m->job->input_count; i++) {
        write_input(m, &m->job->inputs[i]);
    }
}

void read_outputs(machine *m)
{
    for (size_t i = 0; i < m->job->output_count; i++) {
        read_output(m, &m->job->outputs[i]);
    }
}

/* The words that the reference opened here, or NULL if this run is not pinned. */
static const uint32_t *next_pin(machine *m, uint32_t reason, uint32_t words)
{
    const replay_job *job = m->job;
    if (!job->pins) {
        return NULL;
    }
    const uint32_t *pin = job->pins + m->pin_cursor;
    m->pin_cursor += 2 + (size_t)words;
    if (m->pin_cursor > job->pin_words || pin[0] != reason || pin[1] != words) {
        fault(m, FAULT_OPENINGS_DIFFER, 0);
    }
    return pin + 2;
}

/* At the entry of hs_open_shares(out, shares, words, reason). */
void enter_opening(machine *m)
{
    const replay_job *job = m->job;
    const uint32_t shares = common_value(m, &m->reg[1], FAULT_OPENINGS_DIFFER);
    const uint32_t words = common_value(m, &m->reg[2], FAULT_OPENINGS_DIFFER);
    const uint32_t reason = common_value(m, &m->reg[3], FAULT_OPENINGS_DIFFER);
    const uint32_t *pinned = next_pin(m, reason, words);
    uint32_t *record = NULL;
    if (job->openings) {
        record = journal_extend(m, job->openings, (3 + words * m->active) * sizeof *record);
        *record++ = reason;
        *record++ = words;
        *record++ = (uint32_t)m->first;
    }
    for (uint32_t word = 0; word < words; word++) {
        row value = m->reg[REG_NONE];
        for (uint32_t share = 0; share < job->shares; share++) {
            const row *part = word_row(m, shares + 4 * (share * words + word));
            FOR_LANES (lane) {
                value.at[lane] ^= part->at[lane];
            }
        }
        if (pinned) {
            row *first_share = word_row(m, shares + 4 * word);
            FOR_LANES (lane) {
                first_share->at[lane] ^= value.at[lane] ^ pinned[word];
            }
            fill(&value, pinned[word]);
        }
        for (size_t lane = 0; record && lane < m->active; lane++) {
            record[lane * words + word] = value.at[lane];
        }
    }
}
