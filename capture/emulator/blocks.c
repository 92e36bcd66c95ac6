/* The hook of a machine that counts no cycles: one call for each straight run of instructions. */
#include "machine.h"

/* Returns false, after a fault, unless the processor can run all of the block. */
static __attribute__((noinline)) bool inspect(machine *m, uint32_t address, uint32_t end)
{
    instruction *first = lookup(m, address);
    while (address < end) {
        const instruction *entry = lookup(m, address);
        if (!entry) {
            machine_fault_on_fetch(m, address);
            return false;
        }
        m->previous = entry;
        if (!machine_supports(m, entry)) {
            return false;
        }
        address += entry->size;
    }
    if (first) {
        first->marks |= INSPECTED;
    }
    return true;
}

void blocks_hook(uc_engine *engine, uint64_t address, uint32_t size, void *context)
{
    (void)engine;
    machine *m = context;
    const instruction *entry = lookup(m, (uint32_t)address);
    bool resuming = m->paused;
    m->paused = false;
    if (!resuming) {
        machine_check_stack(m);
    }
    /* Unicorn also ends a block at the end of a page, perhaps inside an IT block. */
    if (!resuming && m->shared.cycles >= m->shared.cycle_limit && address != m->expected) {
        machine_pause(m, (uint32_t)address, true, STOP_TIME);
    } else if ((entry && entry->marks & INSPECTED) ||
               inspect(m, (uint32_t)address, (uint32_t)address + size)) {
        m->previous = entry;
        m->expected = (uint32_t)address + size;
        /* Timeouts and the RNG need a clock. This one is never ahead of the model's. */
        m->shared.cycles += (size + 3) / 4;
    }
}
