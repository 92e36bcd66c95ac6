/* LANES copies of a Cortex-M4 that execute one instruction sequence, one trace in each lane. */
#pragma once

#include <setjmp.h>
#include <string.h>

#include "interface.h"

/* GCC stops at 256 bits unless told otherwise. */
#if defined(__AVX512F__) && !defined(__clang__)
#pragma GCC target("prefer-vector-width=512")
#endif

#define FOR_LANES(lane) _Pragma("omp simd") for (size_t(lane) = 0; (lane) < LANES; (lane)++)

/* Evaluates an expression in `lane` into the low result of the machine `m`. */
#define EACH_RESULT(expression)                                                                    \
    FOR_LANES (lane) {                                                                             \
        m->low.at[lane] = (expression);                                                            \
    }

#define APSR_NZCV 0xf0000000U
#define APSR_GE   0x000f0000U

enum {
    QUARTER = LANES / 4,
    CHUNK_SAMPLES = 8192 / LANES, /* samples wait in the L1 cache for their consumer */
    RNG_BLOCK_WORDS = 16,
};

/* One 32-bit word in every lane. */
typedef struct {
    _Alignas(64) uint32_t at[LANES];
} row;

/* One sample in every lane, a byte each, in the order of sample_position. */
typedef union {
    _Alignas(64) uint32_t packed[QUARTER];
    uint8_t at[LANES];
} sample_row;

/* What a value depends on: a set of these. */
typedef uint8_t taint;
enum {
    TAINT_SECRET = 1,
    TAINT_MASK = 2,
    TAINT_ORDER = 4,
};

/* A word of memory gets its row on first use, so a pass costs only what it touches. */
typedef struct {
    region source;
    row **rows;
    taint *taint; /* per byte */
} bank;

/* Bytes whose taint changes when a call returns. */
typedef struct {
    uint32_t address, bytes, return_address;
} pending_output;

typedef struct {
    taint reg[REG_NONE + 1], nz, carry, overflow, greater_equal;
    pending_output opened, order;
} taint_state;

typedef struct {
    row reg[REG_NONE + 1];
    row negative, overflow; /* the flag is bit 31 */
    row nonzero;            /* Z is set where this is 0 */
    row carry;              /* 0 or 1 */
    row greater_equal;      /* each GE bit fills a byte */
    row operand_a, operand_b, result, read_bus, write_bus;
    row constant, shifted, low, high; /* scratch of one instruction */
    uint32_t *cells[LANES];           /* the words of a gather */
    row rng_block[RNG_BLOCK_WORDS];
    sample_row chunk[CHUNK_SAMPLES];
    sample_row in_class[2]; /* 0xff in the lanes of that class */

    replay_job *job;
    size_t first, active; /* this pass runs traces first to first + active of the job */
    uint32_t pc, next_pc;
    bool trigger, sampling;
    uint64_t samples, flushed, rng_words;
    size_t pending, pin_cursor;
    taint_state taint;

    bank *banks;
    row *pool;
    row ***pool_owners;
    size_t pool_used;
    fault_kind outcome;
    jmp_buf on_fault;
} machine;

/* replay.c */
_Noreturn void fault(machine *m, fault_kind kind, uint32_t value);
void *journal_extend(machine *m, journal *log, size_t bytes);
uint32_t common_value(machine *m, const row *x, fault_kind otherwise);
void branch_exchange(machine *m, const row *target);

/* samples.c */
void drive(machine *m, component part, row *latch, const row *value);
void write_register(machine *m, unsigned reg, const row *value);
void flush_samples(machine *m);

/* compute.c, dsp.c */
const row *apply_shift(machine *m, const micro_op *op, const row *b);
void write_flags(machine *m, const row *apsr, uint32_t mask);
void execute_compute(machine *m, const micro_op *op);
void compute_dsp(machine *m, const micro_op *op, const row *b);

/* memory.c */
bank *find_bank(machine *m, uint32_t address);
row *word_row(machine *m, uint32_t address);
const row *peek_row(machine *m, uint32_t address);
void forget_memory(machine *m);
void execute_load(machine *m, const micro_op *op);
void execute_store(machine *m, const micro_op *op);
void execute_table_branch(machine *m, const micro_op *op);

/* ports.c */
const port *find_readable_port(const machine *m, uint32_t address);
const row *read_port(machine *m, uint32_t address);
void write_port(machine *m, uint32_t address, const row *value);

/* exchange.c */
void write_inputs(machine *m);
void read_outputs(machine *m);
void enter_opening(machine *m);

/* sums.c */
void add_power_sums(machine *m);

/* taint.c */
void taint_secrets(machine *m);
void taint_step(machine *m, const micro_op *op, bool executes);

static inline void fill(row *x, uint32_t value)
{
    FOR_LANES (lane) {
        x->at[lane] = value;
    }
}

/* Assigning the struct would call memcpy or use a string instruction. */
static inline void copy_row(row *to, const row *from)
{
    FOR_LANES (lane) {
        to->at[lane] = from->at[lane];
    }
}

static inline bool is_uniform(const row *x)
{
    const uint32_t first = x->at[0];
    uint32_t difference = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        difference |= x->at[lane] ^ first;
    }
    return difference == 0;
}

/* These take their carry from the shifter. */
static inline bool is_logic(const micro_op *op)
{
    return op->kind == OP_AND || op->kind == OP_OR || op->kind == OP_XOR;
}

/* Spare lanes repeat the last trace, so that they never diverge. */
static inline size_t lane_trace(const machine *m, size_t lane)
{
    return m->first + (lane < m->active ? lane : m->active - 1);
}

/* Packing four quarters of a row with shifts is cheaper than narrowing it in order. */
static inline size_t sample_position(size_t lane)
{
    return lane % QUARTER * 4 + lane / QUARTER;
}

static inline uint32_t rotate_right(uint32_t x, uint32_t amount)
{
    return x >> (amount & 31) | x << (-amount & 31);
}

/* The field of x that starts at lsb, extended to 32 bits. */
static inline uint32_t field(uint32_t x, uint32_t lsb, uint32_t width, bool is_signed)
{
    const uint32_t sign = (uint32_t)is_signed << (width - 1);
    return ((x >> lsb & UINT32_MAX >> (32 - width)) ^ sign) - sign;
}
