/* Runs Unicorn with one hook per instruction: the dynamic half of the cycle model. */
#include "machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

uint32_t machine_register(machine *m, int id)
{
    uint32_t value = 0;
    uc_reg_read(m->engine, id, &value);
    return value;
}

void machine_set_register(machine *m, int id, uint32_t value)
{
    uc_reg_write(m->engine, id, &value);
}

void machine_request_stop(machine *m, stop_reason reason)
{
    if (m->shared.stop != STOP_FAULT) {
        m->shared.stop = reason;
    }
    m->shared.cycle_limit = 0;
}

void machine_fault(machine *m, const char *format, ...)
{
    if (m->shared.stop == STOP_FAULT) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(m->shared.fault, sizeof m->shared.fault, format, arguments);
    va_end(arguments);
    m->shared.fault_address = m->previous ? address_of(m, m->previous) : m->expected;
    machine_request_stop(m, STOP_FAULT);
    uc_emu_stop(m->engine);
}

void machine_fault_on_fetch(machine *m, uint32_t address)
{
    machine_fault(m, "execution of 0x%08x, which is not an instruction", address);
}

static uint32_t operand(machine *m, uint8_t number)
{
    if (number == NO_REGISTER) {
        return 0;
    }
    return machine_register(m, number <= 12 ? UC_ARM_REG_R0 + number : UC_ARM_REG_LR);
}

/* 2 to 12 cycles in all: the divider skips leading zeros and retires four bits a cycle. */
static unsigned divide_penalty(uint32_t dividend, uint32_t divisor)
{
    if (divisor == 0 || dividend < divisor) {
        return 1;
    }
    return 4 + ((unsigned)(__builtin_clz(divisor) - __builtin_clz(dividend)) / 4);
}

static bool has_two_halves(uint32_t value)
{
    return value >> 16 != 0 && value << 16 != 0;
}

/* The M3 ends a long multiply early, by up to 2 cycles or, if it accumulates, 3. */
static unsigned multiply_penalty(uint32_t left, uint32_t right, bool accumulates)
{
    if (left == 0 || right == 0) {
        return 0;
    }
    unsigned wide = (unsigned)has_two_halves(left) + (unsigned)has_two_halves(right);
    return wide + (unsigned)(accumulates && wide == 2);
}

static uint32_t magnitude(uint32_t value)
{
    return value >> 31 ? -value : value;
}

static __attribute__((noinline)) void check_operands(machine *m, const instruction *entry)
{
    static const uint8_t word_penalty[4] = {0, 2, 1, 2};
    uint32_t first = operand(m, entry->first);
    uint32_t second = operand(m, entry->second);
    uint32_t misalignment = (first + (second << entry->shift) + entry->offset) % 4;

    if (entry->check == CHECK_WORD) {
        m->shared.cycles += word_penalty[misalignment];
    } else if (entry->check == CHECK_HALFWORD) {
        m->shared.cycles += misalignment % 2;
    } else if (entry->check == CHECK_SIGNED_DIVIDE) {
        m->shared.cycles += divide_penalty(magnitude(first), magnitude(second));
    } else if (entry->check == CHECK_UNSIGNED_DIVIDE) {
        m->shared.cycles += divide_penalty(first, second);
    } else if (entry->check == CHECK_SIGNED_MULTIPLY) {
        m->shared.cycles += multiply_penalty(magnitude(first), magnitude(second), entry->offset);
    } else if (entry->check == CHECK_UNSIGNED_MULTIPLY) {
        m->shared.cycles += multiply_penalty(first, second, entry->offset);
    } else if (misalignment != 0) {
        machine_fault(m, "unaligned multi-word or FPU access at 0x%08x", first);
    }
}

static inline void execute(machine *m, const instruction *entry, unsigned cycles)
{
    m->shared.cycles += cycles;
    m->shared.instructions++;
    m->previous = entry;
    m->expected = entry->next;
    if (entry->check != CHECK_NONE) {
        check_operands(m, entry);
    }
}

static void check_stack(machine *m)
{
    uint32_t stack = machine_register(m, UC_ARM_REG_SP);
    if (stack < m->shared.lowest_stack) {
        m->shared.lowest_stack = stack;
    }
    if (stack < m->shared.stack_limit) {
        machine_fault(m, "stack overflow by %u bytes", m->shared.stack_limit - stack);
    }
}

static const instruction *lookup(const machine *m, uint32_t address)
{
    uint32_t offset = address - m->shared.code_start;
    const instruction *entry = offset < m->shared.code_bytes ? &m->shared.table[offset / 2] : NULL;
    return entry && entry->size ? entry : NULL;
}

/* Charges what came between the previous instruction and `entry`; false if nothing did. */
static bool arrive(machine *m, const instruction *entry, uint32_t address)
{
    const instruction *previous = m->previous;
    uint32_t following = address_of(m, previous) + previous->size;

    if (previous->flow == MOVES_STACK) {
        check_stack(m);
    }
    if (previous->flow < JUMP || address == m->expected) {
        /* Unicorn calls no hook for an instruction whose IT condition fails. */
        for (uint32_t skipped = following; skipped < address; skipped += lookup(m, skipped)->size) {
            m->shared.cycles++;
            m->shared.instructions++;
        }
        return following != address;
    }
    bool is_indirect = previous->flow == INDIRECT_JUMP || previous->flow == INDIRECT_CALL;
    bool is_split = entry && entry->size == 4 && address % 4 != 0;
    m->shared.cycles += is_indirect || is_split ? 3 : 2;
    profile_jump(m, entry, address);
    return true;
}

static void pause_at(machine *m, uint32_t address, bool after_jump, stop_reason reason)
{
    if (m->shared.stop == RUNNING || (reason == STOP_BREAKPOINT && m->shared.stop != STOP_FAULT)) {
        m->shared.stop = reason;
    }
    m->paused = true;
    m->after_jump = after_jump;
    m->expected = address | 1;
    uc_emu_stop(m->engine);
}

static __attribute__((noinline)) void step_slowly(machine *m, uint32_t address)
{
    const instruction *entry = lookup(m, address);
    bool resuming = m->paused;
    bool after_jump = resuming ? m->after_jump : arrive(m, entry, address);
    m->paused = false;

    if (address == m->shared.exit_address || (entry && entry->marks & BREAKPOINT && !resuming)) {
        pause_at(m, address, after_jump, STOP_BREAKPOINT);
    } else if (!entry) {
        machine_fault_on_fetch(m, address);
    } else if (m->shared.cycles >= m->shared.cycle_limit && !resuming &&
               m->previous->flow >= JUMP && after_jump) {
        pause_at(m, address, after_jump, STOP_TIME);
    } else {
        execute(m, entry, after_jump ? entry->cycles_after_jump : entry->cycles_in_line);
        if (entry->marks & NOT_ON_CPU) {
            machine_fault(m, entry->marks & USES_FPU ? "FPU instruction on a chip without an FPU"
                                                     : "DSP instruction on a Cortex-M3");
        } else if (entry->marks & m->attention & USES_FPU) {
            machine_fault(m, "FPU instruction while the FPU is disabled");
        }
    }
}

static void on_instruction(uc_engine *engine, uint64_t address, uint32_t size, void *context)
{
    (void)engine;
    (void)size;
    machine *m = context;
    /* The cast keeps the compiler from indexing by `expected`, which the last call just stored. */
    if ((uint32_t)address == m->expected) {
        const instruction *entry = &m->shared.table[(address - m->shared.code_start) / 2];
        if (entry->size && !(entry->marks & m->attention)) {
            execute(m, entry, entry->cycles_in_line);
            return;
        }
    }
    step_slowly(m, (uint32_t)address);
}

size_t machine_shared_bytes(void)
{
    return sizeof(machine_shared);
}

machine *machine_open(const char *family)
{
    machine *m = calloc(1, sizeof *m);
    /* UC_MODE_MCLASS would select a Cortex-M33 whatever model is asked for. */
    if (!m || uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &m->engine) != UC_ERR_OK) {
        free(m);
        return NULL;
    }
    uc_hook hook = 0;
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): inside Unicorn's macro */
    uc_ctl_set_cpu_model(m->engine, UC_CPU_ARM_CORTEX_M4);
    uc_hook_add(m->engine, &hook, UC_HOOK_CODE, (void *)on_instruction, m, 1, 0);
    memory_attach(m);
    cortex_m_attach(m);
    if (!chip_attach(m, family)) {
        machine_close(m);
        return NULL;
    }
    return m;
}

void machine_close(machine *m)
{
    uc_close(m->engine);
    free(m);
}

void machine_reset_peripherals(machine *m, bool running)
{
    cortex_m_reset(m, running);
    chip_reset(m, running);
}

void machine_enter(machine *m, uint32_t address)
{
    const instruction *entry = lookup(m, address);
    machine_set_register(m, UC_ARM_REG_PC, address | 1);
    m->previous = NULL;
    m->paused = m->after_jump = true;
    m->expected = address | 1;
    m->depth = 0;
    m->charged_until = m->shared.cycles;
    m->shared.stop = RUNNING;
    if (entry) {
        profile_enter(m, entry, machine_register(m, UC_ARM_REG_LR) & ~1U, false);
    }
}

stop_reason machine_run(machine *m)
{
    if (m->shared.stop == STOP_FAULT) {
        return STOP_FAULT;
    }
    m->shared.stop = RUNNING;
    memory_watch(m);
    uc_err error = uc_emu_start(m->engine, m->expected, UINT32_MAX, 0, 0);
    if (error == UC_ERR_INSN_INVALID) {
        machine_fault(m, "trap or undefined instruction");
    } else if (error == UC_ERR_FETCH_PROT) {
        machine_fault_on_fetch(m, machine_register(m, UC_ARM_REG_PC));
    } else if (error != UC_ERR_OK) {
        machine_fault(m, "processor exception: %s", uc_strerror(error));
    } else if (!m->paused) {
        machine_fault(m, "sleep that no interrupt can end");
    }
    return m->shared.stop;
}
