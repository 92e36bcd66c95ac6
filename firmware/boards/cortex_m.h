/* Registers that every Cortex-M3 and M4 has. */
#ifndef BOARDS_CORTEX_M_H
#define BOARDS_CORTEX_M_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define DWT_CTRL   REGISTER(0xE0001000)
#define DWT_CYCCNT REGISTER(0xE0001004)
#define CPACR      REGISTER(0xE000ED88)
#define DEMCR      REGISTER(0xE000EDFC)

static inline void start_cycle_counter(void)
{
    DEMCR |= 1U << 24; /* TRCENA */
    DWT_CTRL |= 1U;    /* CYCCNTENA */
}

static inline void enable_fpu(void)
{
    CPACR |= 0xFU << 20; /* full access to CP10 and CP11 */
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

#endif
