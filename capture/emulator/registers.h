/* The state of each chip's peripherals. */
#ifndef EMULATOR_REGISTERS_H
#define EMULATOR_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t rcc[64]; /* by offset / 4 */
    uint32_t flash_acr;
    uint32_t moder, ospeedr, pupdr, afrh, odr;
    uint32_t usart_cr1, usart_cr3, usart_brr;
    uint32_t rng_cr, rng_latched;
    uint64_t rng_ready_at;
} stm32_registers;

typedef struct {
    uint32_t oscillator, master_clock, peripheral_clocks, flash_mode, watchdog_mode;
    bool watchdog_is_locked;
    uint32_t pio_pins, output_pins, high_pins, function_select[2];
    uint32_t uart_enabled, uart_mode, uart_divisor;
} sam4s_registers;

#endif
