/* STM32L443. */
#include "boards/stm32.h"

enum {
    RCC = 0x40021000,
    RCC_CRRCR = RCC + 0x98,
    HSI48ON = 1 << 0,
    HSI48RDY = 1 << 1,
};

const stm32_family stm32 = {
    .rcc_cr = RCC,
    .rcc_cfgr = RCC + 0x08,
    .hse_source = 2,
    .flash_acr = 0x40022000,
    .gpioa = 0x48000000,
    STM32_LATER_USART1,
};

void stm32_start_peripherals(void)
{
    /* After a reset, CCIPR.CLK48SEL gives the RNG this oscillator. */
    REGISTER(RCC_CRRCR) |= HSI48ON;
    while (!(REGISTER(RCC_CRRCR) & HSI48RDY)) {
    }
    stm32_enable_clock(RCC + 0x4C, 0);  /* AHB2ENR.GPIOAEN */
    stm32_enable_clock(RCC + 0x4C, 18); /* AHB2ENR.RNGEN */
    stm32_enable_clock(RCC + 0x60, 14); /* APB2ENR.USART1EN */
    stm32_ignore_overruns();
}
