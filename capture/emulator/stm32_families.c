/* The addresses, bits and reset values of the STM32F215, F303, F405 and L443. */
#include "stm32.h"

static const stm32_usart earlier_usart = {.base = 0x40011000,
                                          .status = 0x00,
                                          .receive = 0x04,
                                          .transmit = 0x04,
                                          .brr = 0x08,
                                          .cr1 = 0x0C,
                                          .cr3 = 0x14,
                                          .enable = 1 << 13};

static const stm32_usart later_usart = {.base = 0x40013800,
                                        .cr1 = 0x00,
                                        .cr3 = 0x08,
                                        .brr = 0x0C,
                                        .status = 0x1C,
                                        .receive = 0x24,
                                        .transmit = 0x28,
                                        .enable = 1 << 0,
                                        .stalls_on_overrun = true};

#define F2_OR_F4(vco_hz, ahb1enr)                                                                  \
    {                                                                                              \
        .rcc = 0x40023800,                                                                         \
        .flash = 0x40023C00,                                                                       \
        .gpioa = 0x40020000,                                                                       \
        .usart = &earlier_usart,                                                                   \
        .cfgr = 0x08,                                                                              \
        .hse_source = 1,                                                                           \
        .gpioa_clock = {0x30, 0},                                                                  \
        .usart_clock = {0x44, 4},                                                                  \
        .rng_clock = {0x34, 6},                                                                    \
        .rng_source = RNG_FROM_PLL,                                                                \
        .internal_hz = 16000000,                                                                   \
        .lowest_vco_hz = (vco_hz),                                                                 \
        .at_reset = {.rcc = {0x83, 0x24003010, [0x30 / 4] = (ahb1enr)},                            \
                     .moder = 0xA8000000,                                                          \
                     .pupdr = 0x64000000},                                                         \
    }

static const stm32_family f2 = F2_OR_F4(192000000, 0);
static const stm32_family f4 = F2_OR_F4(100000000, 1 << 20);

static const stm32_family f3 = {
    .rcc = 0x40021000,
    .flash = 0x40022000,
    .gpioa = 0x48000000,
    .usart = &later_usart,
    .cfgr = 0x04,
    .hse_source = 1,
    .gpioa_clock = {0x14, 17},
    .usart_clock = {0x18, 14},
    .internal_hz = 8000000,
    .at_reset = {.rcc = {0x83, [0x14 / 4] = 0x14},
                 .flash_acr = 0x30,
                 .moder = 0xA8000000,
                 .pupdr = 0x64000000},
};

static const stm32_family l4 = {
    .rcc = 0x40021000,
    .flash = 0x40022000,
    .gpioa = 0x48000000,
    .usart = &later_usart,
    .cfgr = 0x08,
    .hse_source = 2,
    .gpioa_clock = {0x4C, 0},
    .usart_clock = {0x60, 14},
    .rng_clock = {0x4C, 18},
    .rng_source = RNG_FROM_HSI48,
    .internal_hz = 4000000,
    .at_reset = {.rcc = {0x63}, .flash_acr = 0x600, .moder = 0xABFFFFFF, .pupdr = 0x64000000},
};

const chip_model stm32f2_model = {"stm32f2", stm32_reset, stm32_read, stm32_write, &f2};
const chip_model stm32f3_model = {"stm32f3", stm32_reset, stm32_read, stm32_write, &f3};
const chip_model stm32f4_model = {"stm32f4", stm32_reset, stm32_read, stm32_write, &f4};
const chip_model stm32l4_model = {"stm32l4", stm32_reset, stm32_read, stm32_write, &l4};
