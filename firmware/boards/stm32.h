/* What sets one STM32 family apart. stm32.c drives them all from this. */
#ifndef BOARDS_STM32_H
#define BOARDS_STM32_H

#include "boards/cortex_m.h"

typedef struct {
    uint32_t rcc_cr, rcc_cfgr, flash_acr, gpioa;
    uint32_t usart_cr1, usart_brr, usart_status, usart_receive, usart_transmit;
    uint32_t hse_source;   /* the value of CFGR.SW */
    uint32_t usart_enable; /* CR1.UE */
} stm32_family;

/* USART1 of the F3 and L4. */
#define STM32_LATER_USART1                                                                         \
    .usart_cr1 = 0x40013800, .usart_brr = 0x4001380C, .usart_status = 0x4001381C,                  \
    .usart_receive = 0x40013824, .usart_transmit = 0x40013828, .usart_enable = 1 << 0

/* Or one overrun would stop that USART's receiver. It must be clocked, and still disabled. */
static inline void stm32_ignore_overruns(void)
{
    REGISTER(0x40013808) = 1U << 12; /* CR3.OVRDIS */
}

/* A peripheral's clock starts a few cycles after it is enabled; reading back waits for that. */
static inline void stm32_enable_clock(uint32_t address, unsigned bit)
{
    REGISTER(address) |= 1U << bit;
    (void)REGISTER(address);
}

extern const stm32_family stm32;

/* Clocks GPIOA, USART1 and the RNG. The processor already runs from the scope's clock. */
void stm32_start_peripherals(void);

#endif
