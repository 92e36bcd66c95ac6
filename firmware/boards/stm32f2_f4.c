/* STM32F215, F405 and F415, whose registers agree. */
#include "boards/stm32.h"

enum {
    RCC = 0x40023800,
    USART1 = 0x40011000,
    PLLON = 1 << 24,
    PLLRDY = 1 << 25,
};

/* 7.37 MHz / M = 1.84 MHz; times N = 383 MHz; over Q = 47.9 MHz for the RNG. P = 4 is unused. */
enum {
    PLL_FIELDS = 0x0F437FFF,
    PLL_SETTING = 4 | 208 << 6 | 1 << 16 | 1 << 22 | 8 << 24
};

const stm32_family stm32 = {
    .rcc_cr = RCC,
    .rcc_cfgr = RCC + 0x08,
    .hse_source = 1,
    .flash_acr = 0x40023C00,
    .gpioa = 0x40020000,
    .usart_status = USART1,
    .usart_receive = USART1 + 0x04,
    .usart_transmit = USART1 + 0x04,
    .usart_brr = USART1 + 0x08,
    .usart_cr1 = USART1 + 0x0C,
    .usart_enable = 1 << 13,
};

void stm32_start_peripherals(void)
{
    volatile uint32_t *pllcfgr = &REGISTER(RCC + 0x04);
    *pllcfgr = (*pllcfgr & ~(uint32_t)PLL_FIELDS) | PLL_SETTING;
    REGISTER(RCC) |= PLLON;
    while (!(REGISTER(RCC) & PLLRDY)) {
    }
    stm32_enable_clock(RCC + 0x30, 0); /* AHB1ENR.GPIOAEN */
    stm32_enable_clock(RCC + 0x34, 6); /* AHB2ENR.RNGEN */
    stm32_enable_clock(RCC + 0x44, 4); /* APB2ENR.USART1EN */
}
