/* The vector table and the way from reset to main. No interrupt is ever enabled. */
#include <stdint.h>
#include <string.h>

#include "boards/board.h"
#include "boards/cortex_m.h"

/* Placed by sections.ld. */
extern uint8_t stack_top[], data_image[], data_start[], data_end[];
extern uint8_t bss_start[], bss_end[], workspace_start[], workspace_end[];

int main(void);

/* NOLINTNEXTLINE(misc-use-internal-linkage): the linker script names it as the entry */
void reset_handler(void)
{
    cortex_m_init();
    board_init();
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    /* RAM survives a reset, and a call that it cut short leaves shares here. */
    memset(workspace_start, 0, (uintptr_t)workspace_end - (uintptr_t)workspace_start);
    main();
}

static void fault_handler(void)
{
    for (;;) {
    }
}

/* The other faults are disabled at reset, and so escalate to a hard fault. */
static const struct {
    void *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors __attribute__((used, section(".vectors"))) = {stack_top, reset_handler, fault_handler,
                                                        fault_handler};
