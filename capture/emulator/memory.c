/* Flash and RAM. A memory hook slows every store that it covers, so the one that reports bad
 * accesses covers all but the RAM. */
#include "machine.h"

enum {
    /* How far below its limit an unmapped access still counts as the stack's. */
    STACK_GUARD_BYTES = 1 << 16,
    DATA = UC_PROT_READ | UC_PROT_WRITE
};

static bool on_bad_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                          int64_t value, void *context)
{
    (void)engine;
    (void)size;
    (void)value;
    machine *m = context;
    uint32_t below_stack = m->shared.stack_limit - (uint32_t)address;
    bool uses_stack = !m->counts_cycles || (m->previous && m->previous->flow == MOVES_STACK) ||
                      machine_register(m, UC_ARM_REG_SP) < m->shared.stack_limit;

    if (type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT) {
        machine_fault_on_fetch(m, (uint32_t)address);
    } else if (uses_stack && below_stack <= STACK_GUARD_BYTES) {
        machine_fault(m, "stack overflow by %u bytes", below_stack);
    } else if (type == UC_MEM_WRITE_PROT) {
        machine_fault(m, "write to read-only address 0x%08x", (uint32_t)address);
    } else {
        machine_fault(m, "%s unmapped address 0x%08x",
                      type == UC_MEM_WRITE_UNMAPPED ? "write to" : "read of", (uint32_t)address);
    }
    return false;
}

uc_err machine_map(machine *m, uint32_t start, uint32_t size, uint32_t permissions, void *memory)
{
    return uc_mem_map_ptr(m->engine, start, size, permissions, memory);
}

static void watch_range(machine *m, uint64_t start, uint64_t end)
{
    uc_hook hook = 0;
    if (start < end) {
        uc_hook_add(m->engine, &hook, UC_HOOK_MEM_INVALID, (void *)on_bad_access, m, start,
                    end - 1);
    }
}

void memory_watch(machine *m)
{
    uc_mem_region *regions = NULL;
    uint32_t count = 0;
    if (m->is_watched || uc_mem_regions(m->engine, &regions, &count) != UC_ERR_OK) {
        return;
    }
    uint64_t start = 0;
    for (uint32_t i = 0; i < count; i++) { /* sorted by address */
        if (regions[i].perms == DATA) {
            watch_range(m, start, regions[i].begin);
            start = regions[i].end + 1;
        }
    }
    watch_range(m, start, 1ULL << 32);
    uc_free(regions);
    m->is_watched = true;
}
