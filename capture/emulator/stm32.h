/* What the STM32 models share, and what sets a family apart. */
#ifndef EMULATOR_STM32_H
#define EMULATOR_STM32_H

#include "chip.h"

enum {
    STM32_BLOCK_BYTES = 0x400,
    STM32_RNG = 0x50060800
};

/* A bit of an RCC register. */
typedef struct {
    uint8_t offset, bit;
} stm32_gate;

typedef struct {
    uint32_t base, enable;
    uint8_t cr1, cr3, brr, status, receive, transmit;
    bool stalls_on_overrun;
} stm32_usart;

typedef enum {
    NO_RNG,
    RNG_FROM_PLL,
    RNG_FROM_HSI48
} stm32_rng_source;

typedef struct {
    uint32_t rcc, flash, gpioa;
    const stm32_usart *usart;
    uint8_t cfgr, hse_source;
    stm32_gate gpioa_clock, usart_clock, rng_clock;
    stm32_rng_source rng_source;
    uint32_t internal_hz, lowest_vco_hz;
    stm32_registers at_reset;
} stm32_family;

static inline const stm32_family *family_of(const machine *m)
{
    return m->model->details;
}

/* stm32.c */
void stm32_reset(machine *m, bool running);
uint32_t stm32_read(machine *m, uint32_t address);
void stm32_write(machine *m, uint32_t address, uint32_t value);

/* stm32_clocks.c */
uint32_t stm32_rcc_read(machine *m, uint32_t offset);
void stm32_rcc_write(machine *m, uint32_t offset, uint32_t value);
void stm32_start_clocks(machine *m);
bool stm32_is_clocked(const machine *m, stm32_gate gate);
bool stm32_rng_has_source(const machine *m);
uint32_t stm32_system_hz(const machine *m);

/* stm32_rng.c */
uint32_t stm32_rng_read(machine *m, uint32_t offset);
void stm32_rng_write(machine *m, uint32_t offset, uint32_t value);
void stm32_start_rng(machine *m);

#endif
