/* Runs Unicorn, and stops it at a fault or when asked to. */
#include "machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "pages.h"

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

void machine_check_stack(machine *m)
{
    uint32_t stack = machine_register(m, UC_ARM_REG_SP);
    if (stack < m->shared.lowest_stack) {
        m->shared.lowest_stack = stack;
    }
    if (stack < m->shared.stack_limit) {
        machine_fault(m, "stack overflow by %u bytes", m->shared.stack_limit - stack);
    }
}

bool machine_supports(machine *m, const instruction *entry)
{
    if (entry->marks & NOT_ON_CPU) {
        machine_fault(m, entry->marks & USES_FPU ? "FPU instruction on a chip without an FPU"
                                                 : "DSP instruction on a Cortex-M3");
    } else if (entry->marks & m->attention & USES_FPU) {
        machine_fault(m, "FPU instruction while the FPU is disabled");
    }
    return m->shared.stop != STOP_FAULT;
}

void machine_pause(machine *m, uint32_t address, bool after_jump, stop_reason reason)
{
    if (m->shared.stop == RUNNING || (reason == STOP_BREAKPOINT && m->shared.stop != STOP_FAULT)) {
        m->shared.stop = reason;
    }
    m->paused = true;
    m->after_jump = after_jump;
    m->expected = address | 1;
    uc_emu_stop(m->engine);
}

size_t machine_shared_bytes(void)
{
    return sizeof(machine_shared);
}

machine *machine_open(const char *family, bool counts_cycles)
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
    m->counts_cycles = counts_cycles;
    uc_hook_add(m->engine, &hook, counts_cycles ? UC_HOOK_CODE : UC_HOOK_BLOCK,
                (void *)(counts_cycles ? cycles_hook : blocks_hook), m, 1, 0);
    cortex_m_attach(m);
    if (!pages_attach(m->engine) || !chip_attach(m, family)) {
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
