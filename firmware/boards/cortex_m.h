/* What every Cortex-M3 and M4 has. */
#ifndef BOARDS_CORTEX_M_H
#define BOARDS_CORTEX_M_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define DWT_CYCCNT REGISTER(0xE0001004)

/* Starts the cycle counter, and the FPU if the build uses one. */
void cortex_m_init(void);

extern uint32_t trigger_cycles;

static inline void start_stopwatch(void)
{
    trigger_cycles = DWT_CYCCNT;
}

static inline void stop_stopwatch(void)
{
    trigger_cycles = DWT_CYCCNT - trigger_cycles;
}

#endif
