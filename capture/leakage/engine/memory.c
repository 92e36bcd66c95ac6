/* Loads and stores. The buses move whole aligned words. */
#include "machine.h"

/* The addresses of an access: `offset` past the row `base`. */
typedef struct {
    const row *base;
    uint32_t offset;
    bool uniform;
} location;

bank *find_bank(machine *m, uint32_t address)
{
    for (bank *candidate = m->banks; candidate->rows; candidate++) {
        if (address - candidate->source.base < candidate->source.bytes) {
            return candidate;
        }
    }
    return NULL;
}

static inline row *bank_row(machine *m, const bank *holder, uint32_t address)
{
    const size_t word = (address - holder->source.base) / 4;
    row **slot = &holder->rows[word];
    if (!*slot) {
        m->pool_owners[m->pool_used] = slot;
        *slot = &m->pool[m->pool_used++];
        fill(*slot, holder->source.words[word]);
    }
    return *slot;
}

row *word_row(machine *m, uint32_t address)
{
    const bank *holder = find_bank(m, address);
    if (!holder) {
        fault(m, FAULT_UNMAPPED, address);
    }
    return bank_row(m, holder, address);
}

/* For reading once: an untouched word takes no row from the pool. */
const row *peek_row(machine *m, uint32_t address)
{
    const bank *holder = find_bank(m, address);
    if (holder && !holder->rows[(address - holder->source.base) / 4]) {
        fill(&m->high, holder->source.words[(address - holder->source.base) / 4]);
        return &m->high;
    }
    return word_row(m, address);
}

static row *writable_row(machine *m, uint32_t address)
{
    const bank *holder = find_bank(m, address);
    if (!holder || !holder->source.writable) {
        fault(m, holder ? FAULT_READ_ONLY : FAULT_UNMAPPED, address);
    }
    return bank_row(m, holder, address);
}

void forget_memory(machine *m)
{
    while (m->pool_used) {
        *m->pool_owners[--m->pool_used] = NULL;
    }
}

static inline uint32_t lane_address(location at, size_t lane)
{
    return at.base->at[lane] + at.offset;
}

static inline uint32_t lane_shift(location at, size_t lane)
{
    return lane_address(at, lane) % 4 * 8;
}

/* The same bytes of the following word. */
static inline location next_word(location at)
{
    at.offset += 4;
    return at;
}

/* `copy` keeps the addresses if they are computed, or if a load may overwrite their register. */
static inline location locate(machine *m, const micro_op *op, row *copy)
{
    location at = {&m->reg[op->rn], op->immediate, false};
    if (op->rm != REG_NONE) {
        const row *index = apply_shift(m, op, &m->reg[op->rm]);
        FOR_LANES (lane) {
            copy->at[lane] = at.base->at[lane] + index->at[lane];
        }
        at.base = copy;
    } else if (op->count > 1) {
        copy_row(copy, at.base);
        at.base = copy;
    }
    at.uniform = is_uniform(at.base);
    return at;
}

/* Whether the access spills into a second word, which adds samples and so must be unanimous. */
static inline bool crosses_words(machine *m, const micro_op *op, location at)
{
    const uint32_t width = op->width;
    const bool crosses = lane_shift(at, 0) + width > 32;
    if (!at.uniform) {
        uint32_t crossing = 0;
        for (size_t lane = 0; lane < LANES; lane++) {
            crossing += lane_shift(at, lane) + width > 32;
        }
        if (crossing % LANES) {
            fault(m, FAULT_ALIGNMENTS_DIFFER, 0);
        }
    }
    if (crosses && (op->count > 1 || (op->count && op->list[0] >= REG_S0))) {
        fault(m, FAULT_UNALIGNED, lane_address(at, 0));
    }
    return crosses;
}

/* Reads each lane's own word, and notes in `cells` where that is, for a store to follow. Lanes are
 * nearly always in lane 0's bank, and in words that already have a row. */
static inline const row *gather(machine *m, location at, row *(*find)(machine *, uint32_t))
{
    find(m, lane_address(at, 0));
    const bank *holder = find_bank(m, lane_address(at, 0));
    row *const *const rows = holder->rows;
    const uint32_t from_base = at.offset - holder->source.base;
    const uint32_t bytes = holder->source.bytes;
    for (size_t lane = 0; lane < LANES; lane++) {
        const uint32_t offset = at.base->at[lane] + from_base;
        row *word = offset < bytes ? rows[offset / 4] : NULL;
        if (__builtin_expect(!word, 0)) {
            word = find(m, lane_address(at, lane));
        }
        m->cells[lane] = &word->at[lane];
        m->high.at[lane] = word->at[lane];
    }
    return &m->high;
}

/* Leaves the word on the read bus. */
static inline void read_word(machine *m, location at)
{
    const row *word;
    if (at.uniform) {
        const uint32_t address = lane_address(at, 0);
        const bank *holder = find_bank(m, address);
        word = holder ? bank_row(m, holder, address) : read_port(m, address);
    } else {
        word = gather(m, at, word_row);
    }
    drive(m, COMPONENT_READ_BUS, &m->read_bus, word);
}

static inline const row *load(machine *m, const micro_op *op, location at, bool crosses)
{
    const uint32_t width = op->width;
    const bool is_signed = op->is_signed;
    read_word(m, at);
    if (width == 32 && !crosses) {
        return &m->read_bus;
    }
    EACH_RESULT(m->read_bus.at[lane] >> lane_shift(at, lane));
    if (crosses) {
        read_word(m, next_word(at));
        EACH_RESULT(m->low.at[lane] | m->read_bus.at[lane] << (32 - lane_shift(at, lane)));
    }
    EACH_RESULT(field(m->low.at[lane], 0, width, is_signed));
    return &m->low;
}

static inline void write_back(machine *m, const micro_op *op)
{
    if (op->rd != REG_NONE) {
        const row *base = &m->reg[op->rn];
        const uint32_t step = op->step;
        EACH_RESULT(base->at[lane] + step);
        write_register(m, op->rd, &m->low);
    }
}

void execute_load(machine *m, const micro_op *op)
{
    location at = locate(m, op, &m->constant);
    const bool crosses = crosses_words(m, op, at);
    for (size_t i = 0; i < op->count; i++, at = next_word(at)) {
        const row *value = load(m, op, at, crosses);
        if (op->list[i] == REG_PC) {
            branch_exchange(m, value);
        } else {
            write_register(m, op->list[i], value);
        }
    }
    write_back(m, op);
}

void execute_table_branch(machine *m, const micro_op *op)
{
    const location at = locate(m, op, &m->constant);
    const row *halfwords = load(m, op, at, crosses_words(m, op, at));
    m->next_pc = m->pc + 4 + 2 * common_value(m, halfwords, FAULT_BRANCHES_DIFFER);
}

/* The word's present content. A peripheral register counts as holding zero. */
static inline row *open_word(machine *m, location at)
{
    if (!at.uniform) {
        gather(m, at, writable_row);
    } else if (find_bank(m, lane_address(at, 0))) {
        return writable_row(m, lane_address(at, 0));
    } else {
        fill(&m->high, 0);
    }
    return &m->high;
}

static inline void commit_word(machine *m, location at, row *word, const row *value)
{
    drive(m, COMPONENT_WRITE_BUS, &m->write_bus, value);
    drive(m, COMPONENT_MEMORY, word, value);
    if (!at.uniform) {
        for (size_t lane = 0; lane < LANES; lane++) {
            *m->cells[lane] = value->at[lane];
        }
    } else if (word == &m->high) {
        write_port(m, lane_address(at, 0), value);
    }
}

static inline void store(machine *m, const micro_op *op, location at, bool crosses,
                         const row *value)
{
    const uint32_t bits = UINT32_MAX >> (32 - op->width);
    row *word = open_word(m, at);
    if (op->width == 32 && !crosses) {
        commit_word(m, at, word, value);
        return;
    }
    FOR_LANES (lane) {
        const uint32_t shift = lane_shift(at, lane);
        m->low.at[lane] = (word->at[lane] & ~(bits << shift)) | (value->at[lane] & bits) << shift;
    }
    commit_word(m, at, word, &m->low);
    if (crosses) {
        word = open_word(m, next_word(at));
        FOR_LANES (lane) {
            const uint32_t shift = 32 - lane_shift(at, lane);
            m->low.at[lane] =
                (word->at[lane] & ~(bits >> shift)) | (value->at[lane] & bits) >> shift;
        }
        commit_word(m, next_word(at), word, &m->low);
    }
}

void execute_store(machine *m, const micro_op *op)
{
    location at = locate(m, op, &m->constant);
    const bool crosses = crosses_words(m, op, at);
    for (size_t i = 0; i < op->count; i++, at = next_word(at)) {
        const row *value = &m->reg[op->list[i]];
        drive(m, COMPONENT_OPERAND_B, &m->operand_b, value);
        store(m, op, at, crosses, value);
    }
    write_back(m, op);
}
