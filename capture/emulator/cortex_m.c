/* The processor's own registers: the DWT cycle counter and the FPU's enable bits. */
#include "machine.h"

#define PRIVATE_BUS 0xE0000000U
#define DWT_CTRL    0xE0001000U
#define DWT_CYCCNT  0xE0001004U
#define CPACR       0xE000ED88U
#define DEMCR       0xE000EDFCU

enum {
    PRIVATE_BUS_BYTES = 0x10000,
    CYCCNTENA = 1,
    TRCENA = 1 << 24,
    FPU_ACCESS = 0xF << 20
};

static uint32_t *find_register(machine *m, uint32_t address, unsigned size)
{
    core_registers *core = &m->core;
    if (m->counts_cycles && core->demcr & TRCENA && core->dwt_control & CYCCNTENA) {
        core->cycle_count += (uint32_t)(m->shared.cycles - core->counted_until);
    }
    core->counted_until = m->shared.cycles;

    if (size == 4 && address == DEMCR) {
        return &core->demcr;
    }
    if (size == 4 && address == CPACR) {
        return &core->cpacr;
    }
    if (size != 4 || (address != DWT_CTRL && address != DWT_CYCCNT)) {
        machine_fault(m, "%u-byte access to 0x%08x, which is not modelled", size, address);
    } else if (!(core->demcr & TRCENA)) {
        machine_fault(m, "access to the DWT while DEMCR.TRCENA is clear");
    }
    return address == DWT_CTRL ? &core->dwt_control : &core->cycle_count;
}

/* Unicorn runs FPU instructions whatever CPACR says, so the hook has to refuse them. */
static void update_attention(machine *m)
{
    bool fpu_is_on = (m->core.cpacr & FPU_ACCESS) == FPU_ACCESS;
    m->attention = BREAKPOINT | NOT_ON_CPU | (fpu_is_on ? 0 : USES_FPU);
}

static uint64_t on_read(uc_engine *engine, uint64_t offset, unsigned size, void *context)
{
    (void)engine;
    return *find_register(context, PRIVATE_BUS + (uint32_t)offset, size);
}

static void on_write(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                     void *context)
{
    (void)engine;
    *find_register(context, PRIVATE_BUS + (uint32_t)offset, size) = (uint32_t)value;
    update_attention(context);
}

void cortex_m_attach(machine *m)
{
    uc_mmio_map(m->engine, PRIVATE_BUS, PRIVATE_BUS_BYTES, on_read, m, on_write, m);
}

void cortex_m_reset(machine *m, bool running)
{
    m->core = (core_registers){.counted_until = m->shared.cycles};
    if (running) {
        m->core.demcr = TRCENA;
        m->core.dwt_control = CYCCNTENA;
        m->core.cpacr = FPU_ACCESS;
    }
    update_attention(m);
}
