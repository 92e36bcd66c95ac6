/* The constant-time check: follows secrets and masks through lane 0, before each instruction. */
#include "machine.h"

static void report(machine *m, violation_kind kind)
{
    journal *log = m->job->violations;
    violation *known = (violation *)log->data;
    for (size_t i = log->bytes / sizeof *known; i-- > 0;) {
        if (known[i].address == m->pc && known[i].kind == kind) {
            known[i].count++;
            return;
        }
    }
    *(violation *)journal_extend(m, log, sizeof *known) = (violation){m->pc, kind, 1};
}

static bool is_tainted(machine *m, uint32_t address, uint32_t bytes)
{
    bool tainted = false;
    for (uint32_t i = 0; i < bytes; i++) {
        const bank *holder = find_bank(m, address + i);
        if (holder) {
            tainted |= holder->taint[address + i - holder->source.base];
        } else {
            const port *source = find_readable_port(m, address + i);
            tainted |= source && source->kind == PORT_RNG;
        }
    }
    return tainted;
}

static void mark(machine *m, uint32_t address, uint32_t bytes, bool tainted)
{
    for (uint32_t i = 0; i < bytes; i++) {
        const bank *holder = find_bank(m, address + i);
        if (holder) {
            holder->taint[address + i - holder->source.base] = tainted;
        }
    }
}

static void mark_register(machine *m, unsigned reg, bool tainted)
{
    if (reg == REG_PC && tainted) {
        report(m, VIOLATION_BRANCH);
    } else if (reg != REG_NONE) {
        m->taint.reg[reg] = tainted;
    }
}

void taint_secrets(machine *m)
{
    for (size_t i = 0; i < m->job->secret_count; i++) {
        const span *secret = &m->job->secrets[i];
        if (secret->reg == REG_NONE) {
            mark(m, secret->address, secret->bytes, true);
        } else {
            mark_register(m, secret->reg, true);
        }
    }
}

static bool condition_is_tainted(const taint_state *t, unsigned condition)
{
    /* eq, cs, mi, vs, hi, ge, gt, always: each with its inverse. */
    const bool signed_order = t->nz || t->overflow;
    const bool reads[] = {t->nz,        t->carry,     t->nz, t->overflow, t->nz || t->carry,
                          signed_order, signed_order, false};
    return reads[condition / 2];
}

/* A tainted address taints what is read or written through it. */
static void taint_access(machine *m, const micro_op *op)
{
    const taint_state *t = &m->taint;
    const bool by_address = t->reg[op->rn] || t->reg[op->rm];
    const uint32_t base = op->rn == REG_PC ? m->pc + 4 : m->reg[op->rn].at[0];
    const uint32_t bytes = op->width / 8U;
    uint32_t address = base + op->immediate + (m->reg[op->rm].at[0] << op->amount);
    if (op->kind == OP_BRANCH_TABLE) {
        mark_register(m, REG_PC, by_address || is_tainted(m, address, bytes));
    } else if (by_address) {
        report(m, VIOLATION_ADDRESS);
    }
    for (size_t i = 0; i < op->count; i++, address += 4) {
        if (op->kind == OP_LOAD) {
            mark_register(m, op->list[i], by_address || is_tainted(m, address, bytes));
        } else {
            mark(m, address, bytes, by_address || t->reg[op->list[i]]);
        }
    }
}

static void taint_flags(taint_state *t, const micro_op *op, bool result)
{
    t->nz = result;
    if (op->kind == OP_ADD || op->kind == OP_ADD_CARRY || op->kind == OP_REVERSE_SUB) {
        t->carry = t->overflow = result;
    } else if (op->kind == OP_SHIFT) {
        t->carry |= result; /* an amount of zero keeps the carry */
    } else if (is_logic(op) && op->shift != SHIFT_NONE) {
        t->carry = t->reg[op->rm];
    }
}

static void taint_compute(machine *m, const micro_op *op)
{
    taint_state *t = &m->taint;
    const bool reads_carry = op->kind == OP_ADD_CARRY || op->shift == SHIFT_RRX;
    const bool result = t->reg[op->rn] || t->reg[op->rm] || t->reg[op->ra] || t->reg[op->ra_high] ||
                        (reads_carry && t->carry) || (op->kind == OP_SELECT && t->greater_equal);
    if (op->kind == OP_DIVIDE && result) {
        report(m, VIOLATION_DIVIDE);
    }
    if (op->kind == OP_PACKED || (op->kind == OP_WRITE_FLAGS && op->mask & APSR_GE)) {
        t->greater_equal = result;
    }
    if (op->kind == OP_WRITE_FLAGS && op->mask & APSR_NZCV) {
        t->nz = t->carry = t->overflow = result;
    }
    if (op->sets_flags) {
        taint_flags(t, op, result);
    }
    const bool is_pair = op->kind == OP_MOVE_PAIR;
    mark_register(m, op->rd, is_pair ? t->reg[op->rm] : result);
    mark_register(m, op->rd_high, is_pair ? t->reg[op->ra] : result);
}

/* What hs_open_shares wrote is public once it returns. */
static void follow_openings(machine *m)
{
    taint_state *t = &m->taint;
    if (m->pc == m->job->open_address) {
        t->opened = m->reg[0].at[0];
        t->opened_bytes = 4 * m->reg[2].at[0];
        t->opening_return = m->reg[REG_LR].at[0] & ~1U;
    } else if (m->pc == t->opening_return) {
        mark(m, t->opened, t->opened_bytes, false);
        t->opened_bytes = 0;
    }
}

void taint_step(machine *m, const micro_op *op, bool executes)
{
    follow_openings(m);
    if (condition_is_tainted(&m->taint, op->condition)) {
        report(m, op->kind == OP_BRANCH ? VIOLATION_BRANCH : VIOLATION_CONDITION);
    }
    if (!executes) {
        return;
    }
    switch (op->kind) {
    case OP_NOP:
        break;
    case OP_BRANCH:
    case OP_BRANCH_ZERO:
        mark_register(m, REG_PC, m->taint.reg[op->rn] || m->taint.reg[op->rm]);
        mark_register(m, op->rd, false);
        break;
    case OP_BRANCH_TABLE:
    case OP_LOAD:
    case OP_STORE:
        taint_access(m, op);
        break;
    default:
        taint_compute(m, op);
    }
}
