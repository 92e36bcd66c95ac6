#include "boards/cortex_m.h"

#include "boards/board.h"

#define DWT_CTRL REGISTER(0xE0001000)
#define CPACR    REGISTER(0xE000ED88)
#define DEMCR    REGISTER(0xE000EDFC)

#ifdef __ARM_PCS_VFP
#define USES_FPU true
#else
#define USES_FPU false
#endif

uint32_t trigger_cycles;

void cortex_m_init(void)
{
    if (USES_FPU) {
        CPACR |= 0xFU << 20; /* full access to CP10 and CP11 */
        __asm__ volatile("dsb\n\tisb" ::: "memory");
    }
    DEMCR |= 1U << 24; /* TRCENA */
    DWT_CTRL |= 1U;    /* CYCCNTENA */
}

uint32_t board_trigger_cycles(void)
{
    return trigger_cycles;
}
