/* Data processing: the operand latches, the shifter, the flags and the base instruction set. */
#include "machine.h"

static const row *read_operand_b(machine *m, const micro_op *op)
{
    if (op->rm != REG_NONE) {
        return &m->reg[op->rm];
    }
    fill(&m->constant, op->immediate);
    return &m->constant;
}

/* Each shift takes any amount up to 255. */
static inline uint32_t shift_left(uint32_t x, uint32_t amount)
{
    return x << (amount & 31) & -(uint32_t)(amount < 32);
}

static inline uint32_t shift_right(uint32_t x, uint32_t amount)
{
    return x >> (amount & 31) & -(uint32_t)(amount < 32);
}

static inline uint32_t shift_signed(uint32_t x, uint32_t amount)
{
    return (uint32_t)((int32_t)x >> (amount < 31 ? amount : 31));
}

static inline uint32_t shift(shift_kind kind, uint32_t x, uint32_t amount, uint32_t carry)
{
    switch (kind) {
    case SHIFT_LSL:
        return shift_left(x, amount);
    case SHIFT_LSR:
        return shift_right(x, amount);
    case SHIFT_ASR:
        return shift_signed(x, amount);
    case SHIFT_ROR:
        return rotate_right(x, amount);
    case SHIFT_RRX:
        return carry << 31 | x >> 1;
    default:
        return x;
    }
}

/* The last bit shifted out, for an amount of at least 1. */
static inline uint32_t shift_carry(shift_kind kind, uint32_t x, uint32_t amount)
{
    const uint32_t almost = shift(kind, x, amount - 1, 0);
    if (kind == SHIFT_LSL || kind == SHIFT_ROTATED_CONSTANT) {
        return almost >> 31;
    }
    return (kind == SHIFT_RRX ? x : almost) & 1;
}

static inline void shift_row_as(machine *m, const micro_op *op, shift_kind kind, const row *x,
                                bool by_register)
{
    const row *amounts = &m->reg[op->rm];
    const uint32_t amount = op->amount;
    FOR_LANES (lane) {
        const uint32_t by = by_register ? amounts->at[lane] & 0xff : amount;
        m->shifted.at[lane] = shift(kind, x->at[lane], by, m->carry.at[lane]);
    }
    if (op->sets_flags && (by_register || is_logic(op))) {
        FOR_LANES (lane) {
            const uint32_t by = by_register ? amounts->at[lane] & 0xff : amount;
            const uint32_t kept = m->carry.at[lane], out = shift_carry(kind, x->at[lane], by);
            m->carry.at[lane] = by_register && by == 0 ? kept : out;
        }
    }
}

/* Constant arguments give each loop a single kind of shift. */
static inline __attribute__((always_inline)) void shift_row(machine *m, const micro_op *op,
                                                            const row *x, bool by_register)
{
    switch (op->shift) {
    case SHIFT_LSL:
        shift_row_as(m, op, SHIFT_LSL, x, by_register);
        break;
    case SHIFT_LSR:
        shift_row_as(m, op, SHIFT_LSR, x, by_register);
        break;
    case SHIFT_ASR:
        shift_row_as(m, op, SHIFT_ASR, x, by_register);
        break;
    case SHIFT_ROR:
        shift_row_as(m, op, SHIFT_ROR, x, by_register);
        break;
    case SHIFT_RRX:
        shift_row_as(m, op, SHIFT_RRX, x, false);
        break;
    default:
        shift_row_as(m, op, SHIFT_ROTATED_CONSTANT, x, false);
    }
}

const row *apply_shift(machine *m, const micro_op *op, const row *b)
{
    if (op->shift == SHIFT_NONE || op->kind == OP_SHIFT) {
        return b;
    }
    shift_row(m, op, b, false);
    return &m->shifted;
}

void write_flags(machine *m, const row *apsr, uint32_t mask)
{
    if (mask & APSR_NZCV) {
        FOR_LANES (lane) {
            m->negative.at[lane] = apsr->at[lane];
            m->nonzero.at[lane] = ~apsr->at[lane] >> 30 & 1;
            m->carry.at[lane] = apsr->at[lane] >> 29 & 1;
            m->overflow.at[lane] = apsr->at[lane] << 3;
        }
    }
    if (mask & APSR_GE) {
        FOR_LANES (lane) {
            /* The product moves bit i to bit 8i. */
            m->greater_equal.at[lane] =
                ((apsr->at[lane] >> 16 & 15) * 0x204081 & 0x01010101) * 0xff;
        }
    }
}

/* x + (y or ~y) + carry, as the architecture's AddWithCarry. */
static void add(machine *m, const micro_op *op, const row *x, const row *y, bool subtracts)
{
    const uint32_t invert = -(uint32_t)subtracts;
    const uint32_t use_carry = op->kind == OP_ADD_CARRY, fixed_carry = subtracts && !use_carry;
    FOR_LANES (lane) {
        const uint32_t carry = (m->carry.at[lane] & use_carry) | fixed_carry;
        m->low.at[lane] = x->at[lane] + (y->at[lane] ^ invert) + carry;
    }
    if (op->sets_flags) {
        FOR_LANES (lane) {
            const uint32_t a = x->at[lane], b = y->at[lane] ^ invert, sum = m->low.at[lane];
            m->carry.at[lane] = ((a & b) | ((a | b) & ~sum)) >> 31;
            m->overflow.at[lane] = (a ^ sum) & (b ^ sum);
        }
    }
}

static void reverse(machine *m, const micro_op *op, const row *b)
{
    static const uint32_t low_groups[] = {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0xffff};
    copy_row(&m->low, b);
    for (unsigned level = 0; level < 5; level++) {
        const uint32_t size = 1U << level, groups = low_groups[level];
        if (op->mask & size) {
            FOR_LANES (lane) {
                const uint32_t x = m->low.at[lane];
                m->low.at[lane] = (x & groups) << size | (x >> size & groups);
            }
        }
    }
    if (op->is_signed) {
        FOR_LANES (lane) {
            m->low.at[lane] = field(m->low.at[lane], 0, 16, true);
        }
    }
}

/* Division by zero gives zero, as it does unless CCR.DIV_0_TRP is set. */
static uint32_t divide(uint32_t a, uint32_t b, bool is_signed)
{
    if (b == 0) {
        return 0;
    }
    return is_signed ? (uint32_t)((int64_t)(int32_t)a / (int32_t)b) : a / b;
}

static void compute(machine *m, const micro_op *op, const row *b)
{
    const row *a = &m->reg[op->rn];
    const uint32_t invert = -(uint32_t)op->negate, mask = op->mask;
    const uint32_t lsb = op->lsb, width = op->width;
    const bool is_signed = op->is_signed;
    switch (op->kind) {
    case OP_AND:
        EACH_RESULT(a->at[lane] & (b->at[lane] ^ invert));
        break;
    case OP_OR:
        EACH_RESULT(a->at[lane] | (b->at[lane] ^ invert));
        break;
    case OP_XOR:
        EACH_RESULT(a->at[lane] ^ b->at[lane]);
        break;
    case OP_ADD:
    case OP_ADD_CARRY:
        add(m, op, a, b, op->negate);
        break;
    case OP_REVERSE_SUB:
        add(m, op, b, a, true);
        break;
    case OP_SHIFT:
        shift_row(m, op, a, true);
        copy_row(&m->low, &m->shifted);
        break;
    case OP_MERGE:
        EACH_RESULT((a->at[lane] & ~mask) | (b->at[lane] & mask));
        break;
    case OP_EXTRACT:
        EACH_RESULT(a->at[lane] + field(b->at[lane], lsb, width, is_signed));
        break;
    case OP_COUNT_ZEROS:
        EACH_RESULT(b->at[lane] ? (uint32_t)__builtin_clz(b->at[lane]) : 32);
        break;
    case OP_REVERSE:
        reverse(m, op, b);
        break;
    case OP_DIVIDE:
        EACH_RESULT(divide(a->at[lane], b->at[lane], is_signed));
        break;
    default:
        compute_dsp(m, op, b);
    }
}

static void drive_operand_a(machine *m, unsigned reg)
{
    if (reg != REG_NONE) {
        drive(m, COMPONENT_OPERAND_A, &m->operand_a, &m->reg[reg]);
    }
}

static void retire(machine *m, unsigned reg, const row *value)
{
    drive(m, COMPONENT_RESULT, &m->result, value);
    if (reg != REG_NONE) {
        write_register(m, reg, value);
    }
}

void execute_compute(machine *m, const micro_op *op)
{
    const row *b = read_operand_b(m, op);
    drive_operand_a(m, op->rn);
    drive(m, COMPONENT_OPERAND_B, &m->operand_b, b);
    if (op->kind == OP_WRITE_FLAGS) {
        write_flags(m, b, op->mask);
        return;
    }
    if (op->kind == OP_MOVE_PAIR) {
        drive(m, COMPONENT_OPERAND_B, &m->operand_b, &m->reg[op->ra]);
        copy_row(&m->low, b);
        copy_row(&m->high, &m->reg[op->ra]);
    } else {
        drive_operand_a(m, op->ra);
        drive_operand_a(m, op->ra_high);
        compute(m, op, apply_shift(m, op, b));
    }
    if (op->sets_flags) {
        FOR_LANES (lane) {
            m->negative.at[lane] = m->nonzero.at[lane] = m->low.at[lane];
        }
    }
    retire(m, op->rd, &m->low);
    if (op->rd_high != REG_NONE) {
        retire(m, op->rd_high, &m->high);
    }
}
