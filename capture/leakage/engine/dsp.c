/* Multiplies, saturation and packed arithmetic. The Q flag is not kept: nothing can read it. */
#include "machine.h"

/* Adds a 64-bit expression in `lane` to the accumulator pair. */
#define EACH_ACCUMULATE(expression)                                                                \
    FOR_LANES (lane) {                                                                             \
        const uint64_t sum =                                                                       \
            ((uint64_t)c_high->at[lane] << 32 | c->at[lane]) + (uint64_t)(expression);             \
        m->low.at[lane] = (uint32_t)sum;                                                           \
        m->high.at[lane] = (uint32_t)(sum >> 32);                                                  \
    }

static inline int32_t half(uint32_t x, uint32_t lsb)
{
    return (int32_t)(x << (16 - lsb)) >> 16;
}

static inline int64_t signed_product(uint32_t a, uint32_t b)
{
    return (int64_t)(int32_t)a * (int32_t)b;
}

static inline int64_t saturate(int64_t x, uint32_t width, bool is_signed)
{
    const int64_t highest = ((int64_t)1 << (width - is_signed)) - 1;
    const int64_t lowest = is_signed ? -highest - 1 : 0;
    const int64_t capped = x > highest ? highest : x;
    return capped < lowest ? lowest : capped;
}

static inline uint32_t join_halves(uint32_t low, uint32_t high)
{
    return (low & 0xffff) | high << 16;
}

static inline uint32_t byte_distances(uint32_t a, uint32_t b)
{
    uint32_t sum = 0;
    for (uint32_t lsb = 0; lsb < 32; lsb += 8) {
        const uint32_t x = a >> lsb & 0xff, y = b >> lsb & 0xff;
        sum += x > y ? x - y : y - x;
    }
    return sum;
}

/* One element of a packed add or subtract, exact in m->high, then placed in m->low. */
static void packed_element(machine *m, const micro_op *op, const row *b, uint32_t lsb)
{
    const row *a = &m->reg[op->rn];
    const uint32_t width = op->width, place = ((1U << width) - 1) << lsb;
    const bool is_signed = op->is_signed, subtracts = op->mask >> (lsb / width) & 1;
    const uint32_t invert = -(uint32_t)subtracts;
    FOR_LANES (lane) {
        m->high.at[lane] = field(a->at[lane], lsb, width, is_signed) +
                           (field(b->at[lane], lsb, width, is_signed) ^ invert) - invert;
    }
    if (op->kind == OP_PACKED) {
        const int32_t threshold = is_signed || subtracts ? 0 : 1 << width;
        FOR_LANES (lane) {
            const uint32_t reached = (int32_t)m->high.at[lane] >= threshold ? place : 0;
            m->greater_equal.at[lane] = (m->greater_equal.at[lane] & ~place) | reached;
        }
    } else if (op->kind == OP_PACKED_SATURATE) {
        FOR_LANES (lane) {
            m->high.at[lane] = (uint32_t)saturate((int32_t)m->high.at[lane], width, is_signed);
        }
    }
    const uint32_t halves = op->kind == OP_PACKED_HALVE;
    EACH_RESULT((m->low.at[lane] & ~place) | (m->high.at[lane] >> halves << lsb & place));
}

static void multiply(machine *m, const micro_op *op, const row *b)
{
    const row *a = &m->reg[op->rn], *c = &m->reg[op->ra], *c_high = &m->reg[op->ra_high];
    const int32_t sign = op->negate ? -1 : 1;
    const uint32_t lsb = op->lsb, rounding = op->mask;
    switch (op->kind) {
    case OP_MULTIPLY:
        EACH_RESULT(c->at[lane] + (uint32_t)sign * a->at[lane] * b->at[lane]);
        break;
    case OP_MULTIPLY_LONG:
        if (op->is_signed) {
            EACH_ACCUMULATE(signed_product(a->at[lane], b->at[lane]));
        } else {
            EACH_ACCUMULATE((uint64_t)a->at[lane] * b->at[lane]);
        }
        break;
    case OP_MULTIPLY_ADD2:
        /* The high accumulator moves down to weight 1. */
        EACH_ACCUMULATE((uint64_t)a->at[lane] * b->at[lane] -
                        (uint64_t)c_high->at[lane] * UINT32_MAX);
        break;
    case OP_MULTIPLY_HALVES:
        EACH_ACCUMULATE((int64_t)(half(a->at[lane], lsb) * half(b->at[lane], 0)));
        break;
    case OP_MULTIPLY_WORD:
        EACH_ACCUMULATE(signed_product(a->at[lane], (uint32_t)half(b->at[lane], 0)) >> 16);
        break;
    case OP_MULTIPLY_DUAL:
        EACH_ACCUMULATE((int64_t)(half(a->at[lane], 0) * half(b->at[lane], 0)) +
                        (int64_t)(sign * half(a->at[lane], 16) * half(b->at[lane], 16)));
        break;
    default:
        EACH_RESULT(c->at[lane] +
                    (uint32_t)((sign * signed_product(a->at[lane], b->at[lane]) + rounding) >> 32));
    }
}

void compute_dsp(machine *m, const micro_op *op, const row *b)
{
    const row *a = &m->reg[op->rn], *c = &m->reg[op->ra], *select = &m->greater_equal;
    const uint32_t width = op->width;
    const int64_t sign = op->negate ? -1 : 1, scale = 1 << op->lsb;
    const bool is_signed = op->is_signed;
    switch (op->kind) {
    case OP_SATURATE:
        EACH_RESULT((uint32_t)saturate((int32_t)b->at[lane], width, is_signed));
        break;
    case OP_SATURATE_HALVES:
        EACH_RESULT(join_halves((uint32_t)saturate(half(b->at[lane], 0), width, is_signed),
                                (uint32_t)saturate(half(b->at[lane], 16), width, is_signed)));
        break;
    case OP_SATURATING_ADD:
        EACH_RESULT((uint32_t)saturate((int32_t)b->at[lane] +
                                           sign * saturate(scale * (int32_t)a->at[lane], 32, true),
                                       32, true));
        break;
    case OP_EXTEND_HALVES:
        EACH_RESULT(join_halves(a->at[lane] + field(b->at[lane], 0, 8, is_signed),
                                (a->at[lane] >> 16) + field(b->at[lane], 16, 8, is_signed)));
        break;
    case OP_PACKED:
    case OP_PACKED_SATURATE:
    case OP_PACKED_HALVE:
        for (uint32_t lsb = 0; lsb < 32; lsb += width) {
            packed_element(m, op, b, lsb);
        }
        break;
    case OP_SELECT:
        EACH_RESULT((a->at[lane] & select->at[lane]) | (b->at[lane] & ~select->at[lane]));
        break;
    case OP_SUM_DIFFERENCES:
        EACH_RESULT(c->at[lane] + byte_distances(a->at[lane], b->at[lane]));
        break;
    default:
        multiply(m, op, b);
    }
}
