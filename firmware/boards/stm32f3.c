/* STM32F303. */
#include "boards/stm32.h"

enum {
    RCC = 0x40021000
};

const stm32_family stm32 = {
    .rcc_cr = RCC,
    .rcc_cfgr = RCC + 0x04,
    .hse_source = 1,
    .flash_acr = 0x40022000,
    .gpioa = 0x48000000,
    STM32_LATER_USART1,
};

void stm32_start_peripherals(void)
{
    stm32_enable_clock(RCC + 0x14, 17); /* AHBENR.IOPAEN */
    stm32_enable_clock(RCC + 0x18, 14); /* APB2ENR.USART1EN */
    stm32_ignore_overruns();
}
