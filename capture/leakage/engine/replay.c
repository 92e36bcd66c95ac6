/* The fetch and dispatch loop, control flow, and the life of a job. */
#include <stdlib.h>

#include "machine.h"

void fault(machine *m, fault_kind kind, uint32_t value)
{
    m->job->fault_pc = m->pc;
    m->job->fault_value = value;
    m->outcome = kind;
    longjmp(m->on_fault, 1);
}

void *journal_extend(machine *m, journal *log, size_t bytes)
{
    if (log->bytes + bytes > log->capacity) {
        const size_t capacity = 2 * (log->bytes + bytes);
        uint8_t *grown = realloc(log->data, capacity);
        if (!grown) {
            fault(m, FAULT_OUT_OF_MEMORY, 0);
        }
        log->data = grown;
        log->capacity = capacity;
    }
    log->bytes += bytes;
    return log->data + log->bytes - bytes;
}

void replay_release(journal *log)
{
    free(log->data);
    *log = (journal){0};
}

uint32_t common_value(machine *m, const row *x, fault_kind otherwise)
{
    if (!is_uniform(x)) {
        fault(m, otherwise, 0);
    }
    return x->at[0];
}

void branch_exchange(machine *m, const row *target)
{
    const uint32_t address = common_value(m, target, FAULT_BRANCHES_DIFFER);
    if (!(address & 1)) {
        fault(m, FAULT_NOT_THUMB, address);
    }
    m->next_pc = address - 1;
}

static bool condition_holds(machine *m, const micro_op *op)
{
    /* Each pair of conditions is a truth table over NZCV; the odd one is its inverse. */
    static const uint16_t truth_tables[] = {0xf0f0, 0xcccc, 0xff00, 0xaaaa, 0x0c0c, 0xaa55, 0x0a05};
    const uint32_t table = truth_tables[op->condition / 2];
    FOR_LANES (lane) {
        const uint32_t nzcv = (m->negative.at[lane] >> 31) << 3 |
                              (uint32_t)(m->nonzero.at[lane] == 0) << 2 | m->carry.at[lane] << 1 |
                              m->overflow.at[lane] >> 31;
        m->low.at[lane] = table >> nzcv & 1;
    }
    const fault_kind kind = op->kind == OP_BRANCH ? FAULT_BRANCHES_DIFFER : FAULT_CONDITIONS_DIFFER;
    return common_value(m, &m->low, kind) != (op->condition & 1U);
}

static void execute_branch(machine *m, const micro_op *op)
{
    const uint32_t link = m->next_pc + 1;
    if (op->rm == REG_NONE) {
        m->next_pc = op->immediate;
    } else {
        EACH_RESULT(m->reg[op->rm].at[lane] | op->mask);
        branch_exchange(m, &m->low);
    }
    if (op->rd != REG_NONE) {
        fill(&m->low, link);
        write_register(m, op->rd, &m->low);
    }
}

static void execute_branch_zero(machine *m, const micro_op *op)
{
    const row *tested = &m->reg[op->rn];
    FOR_LANES (lane) {
        m->low.at[lane] = tested->at[lane] == 0;
    }
    if (common_value(m, &m->low, FAULT_BRANCHES_DIFFER) != op->negate) {
        m->next_pc = op->immediate;
    }
}

static void execute(machine *m, const micro_op *op)
{
    if (op->rn == REG_PC || op->rm == REG_PC) {
        fill(&m->reg[REG_PC], m->pc + 4);
    }
    switch (op->kind) {
    case OP_NOP:
        break;
    case OP_BRANCH:
        execute_branch(m, op);
        break;
    case OP_BRANCH_ZERO:
        execute_branch_zero(m, op);
        break;
    case OP_BRANCH_TABLE:
        execute_table_branch(m, op);
        break;
    case OP_LOAD:
        execute_load(m, op);
        break;
    case OP_STORE:
        execute_store(m, op);
        break;
    default:
        execute_compute(m, op);
    }
}

static const micro_op *fetch(machine *m, uint32_t address)
{
    const bank *code = find_bank(m, address);
    if (!code) {
        fault(m, FAULT_UNMAPPED, address);
    }
    m->pc = address;
    const micro_op **slot = &code->source.ops[(address - code->source.base) / 2];
    const micro_op *op = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (!op) {
        op = m->job->decode(address);
        if (!op) {
            fault(m, FAULT_DECODE, address);
        }
        __atomic_store_n(slot, op, __ATOMIC_RELEASE);
    }
    return op;
}

/* Records the step, or holds it to the reference. A wrong turn is blamed on the step before. */
static void follow_path(machine *m, uint64_t index, bool executes, uint32_t previous_pc)
{
    const replay_job *job = m->job;
    const path_step step = {m->pc | !executes, (uint32_t)m->samples};
    if (job->steps) {
        memcpy(journal_extend(m, job->steps, sizeof step), &step, sizeof step);
    }
    if (!job->path) {
        return;
    }
    if (index >= job->path_steps || (job->path[index].address & ~1U) != m->pc ||
        job->path[index].first_sample != step.first_sample) {
        m->pc = previous_pc;
        fault(m, FAULT_LEFT_PATH, 0);
    }
    if (job->path[index].address != step.address) {
        fault(m, FAULT_LEFT_PATH, 0);
    }
}

static void reset(machine *m)
{
    const replay_job *job = m->job;
    for (unsigned reg = 0; reg < REG_NONE; reg++) {
        fill(&m->reg[reg], job->registers[reg]);
    }
    fill(&m->low, job->apsr);
    write_flags(m, &m->low, UINT32_MAX);
    m->operand_a = m->operand_b = m->result = m->read_bus = m->write_bus = m->reg[REG_NONE];
    m->pc = m->next_pc = job->registers[REG_PC] & ~1U;
    m->trigger = false;
    m->samples = m->rng_words = m->pin_cursor = 0;
    m->flushed = job->window_start;
    memset(m->in_class, 0, sizeof m->in_class);
    for (size_t lane = 0; job->labels && lane < m->active; lane++) {
        m->in_class[job->labels[m->first + lane]].at[sample_position(lane)] = 0xff;
    }
    forget_memory(m);
    write_inputs(m);
}

static void run_pass(machine *m)
{
    const replay_job *job = m->job;
    const uint32_t return_address = job->registers[REG_LR] & ~1U;
    const uint64_t last_sample = job->window_end ? job->window_end : UINT64_MAX;
    for (uint64_t index = 0;; index++) {
        if (m->next_pc == return_address && m->reg[REG_SP].at[0] == job->registers[REG_SP]) {
            if (job->path && (index != job->path_steps || m->samples < job->window_end)) {
                fault(m, FAULT_LEFT_PATH, 0);
            }
            break;
        }
        if (index == job->instruction_limit || m->samples > UINT32_MAX) {
            fault(m, FAULT_TOO_LONG, 0);
        }
        const uint32_t previous_pc = m->pc;
        const micro_op *op = fetch(m, m->next_pc);
        const bool executes = op->condition == CONDITION_ALWAYS || condition_holds(m, op);
        follow_path(m, index, executes, previous_pc);
        if (m->samples >= last_sample) {
            break;
        }
        if (m->pc == job->open_address) {
            enter_opening(m);
        }
        if (job->violations) {
            taint_step(m, op, executes);
        }
        m->next_pc = m->pc + op->length;
        m->sampling = (m->trigger || !job->triggered) && !op->quiet;
        if (executes) {
            execute(m, op);
        }
    }
    flush_samples(m);
    read_outputs(m);
    m->job->rng_words = m->rng_words;
}

/* Sized for the worst case; the system backs only the pages that get used. */
static void allocate_memory(machine *m)
{
    const replay_job *job = m->job;
    m->banks = calloc(job->region_count + 1, sizeof *m->banks);
    if (!m->banks) {
        fault(m, FAULT_OUT_OF_MEMORY, 0);
    }
    size_t words = 1;
    for (size_t i = 0; i < job->region_count; i++) {
        const region source = job->regions[i];
        m->banks[i].source = source;
        m->banks[i].rows = (row **)calloc(source.bytes / 4, sizeof(row *));
        m->banks[i].taint = calloc(job->violations ? source.bytes : 1, 1);
        if (!m->banks[i].rows || !m->banks[i].taint) {
            fault(m, FAULT_OUT_OF_MEMORY, 0);
        }
        words += source.bytes / 4;
    }
    m->pool = aligned_alloc(_Alignof(row), words * sizeof(row));
    m->pool_owners = (row ***)malloc(words * sizeof(row **));
    if (!m->pool || !m->pool_owners) {
        fault(m, FAULT_OUT_OF_MEMORY, 0);
    }
}

static void free_machine(machine *m)
{
    for (size_t i = 0; m->banks && i < m->job->region_count; i++) {
        free((void *)m->banks[i].rows);
        free(m->banks[i].taint);
    }
    free(m->banks);
    free(m->pool);
    free((void *)m->pool_owners);
    free(m);
}

static void run_job(machine *m)
{
    if (setjmp(m->on_fault)) {
        return;
    }
    const size_t traces = m->job->traces;
    allocate_memory(m);
    taint_secrets(m);
    for (m->first = 0; m->first < traces; m->first += LANES) {
        m->active = traces - m->first < LANES ? traces - m->first : LANES;
        reset(m);
        run_pass(m);
    }
}

fault_kind replay_run(replay_job *job)
{
    machine *m = aligned_alloc(_Alignof(machine), sizeof *m);
    if (!m) {
        return FAULT_OUT_OF_MEMORY;
    }
    memset(m, 0, sizeof *m);
    m->job = job;
    run_job(m);
    const fault_kind outcome = m->outcome;
    free_machine(m);
    return outcome;
}
