/* The clock, the serial line and the trigger of every STM32 target. */
#include "boards/stm32.h"

#include "boards/board.h"

enum {
    MODER = 0x00,
    OSPEEDR = 0x08,
    PUPDR = 0x0C,
    BSRR = 0x18,
    AFRH = 0x24,
};
enum {
    HSEON = 1 << 16,
    HSERDY = 1 << 17,
    HSEBYP = 1 << 18,
    SWS_SHIFT = 2,
    RE = 1 << 2,
    TE = 1 << 3,
    RXNE = 1 << 5,
    TXE = 1 << 7,
};
enum {
    TX_PIN = 9,
    RX_PIN = 10,
    TRIGGER_PIN = 12,
    MODE_OUTPUT = 1,
    MODE_ALTERNATE = 2,
    SPEED_MEDIUM = 1,
    PULL_UP = 1,
    USART1_FUNCTION = 7,
};

static void use_external_clock(void)
{
    REGISTER(stm32.rcc_cr) |= HSEBYP;
    REGISTER(stm32.rcc_cr) |= HSEON;
    while (!(REGISTER(stm32.rcc_cr) & HSERDY)) {
    }
    /* No wait state, prefetch or cache: an instruction takes the same time on every run. */
    REGISTER(stm32.flash_acr) = 0;
    REGISTER(stm32.rcc_cfgr) = stm32.hse_source;
    while (((REGISTER(stm32.rcc_cfgr) >> SWS_SHIFT) & 3) != stm32.hse_source) {
    }
}

/* The L4's pins start out in analog mode, so a field has to be cleared first. */
static void set_pin_field(uint32_t offset, unsigned pin, uint32_t value)
{
    volatile uint32_t *fields = &REGISTER(stm32.gpioa + offset);
    *fields = (*fields & ~(3U << (2 * pin))) | value << (2 * pin);
}

void board_init(void)
{
    use_external_clock();
    stm32_start_peripherals();

    REGISTER(stm32.gpioa + AFRH) |=
        USART1_FUNCTION << (4 * (TX_PIN - 8)) | USART1_FUNCTION << (4 * (RX_PIN - 8));
    set_pin_field(PUPDR, RX_PIN, PULL_UP);
    set_pin_field(OSPEEDR, TRIGGER_PIN, SPEED_MEDIUM);
    set_pin_field(MODER, TX_PIN, MODE_ALTERNATE);
    set_pin_field(MODER, RX_PIN, MODE_ALTERNATE);
    set_pin_field(MODER, TRIGGER_PIN, MODE_OUTPUT);
    REGISTER(stm32.usart_brr) = (BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD;
    REGISTER(stm32.usart_cr1) = stm32.usart_enable | TE | RE;
}

/* On the F2 and F4, reading the status and then the data also clears an overrun. */
uint8_t board_receive(void)
{
    while (!(REGISTER(stm32.usart_status) & RXNE)) {
    }
    return (uint8_t)REGISTER(stm32.usart_receive);
}

void board_send(uint8_t byte)
{
    while (!(REGISTER(stm32.usart_status) & TXE)) {
    }
    REGISTER(stm32.usart_transmit) = byte;
}

void board_trigger_high(void)
{
    REGISTER(stm32.gpioa + BSRR) = 1U << TRIGGER_PIN;
    start_stopwatch();
}

void board_trigger_low(void)
{
    stop_stopwatch();
    REGISTER(stm32.gpioa + BSRR) = 1U << (16 + TRIGGER_PIN);
}
