/* The STM32's bus, flash interface, GPIOA and USART1. */
#include "stm32.h"

#include <stddef.h>

enum {
    MODER = 0x00,
    OSPEEDR = 0x08,
    PUPDR = 0x0C,
    BSRR = 0x18,
    AFRH = 0x24,

    LATENCY = 7,
    RE = 1 << 2,
    TE = 1 << 3,
    FRAME_FORMAT = 1 << 10 | 1 << 12 | 1 << 15, /* PCE, M, OVER8 */
    OVRDIS = 1 << 12,
    RXNE = 1 << 5,
    TC = 1 << 6,
    TXE = 1 << 7,
};
enum {
    TX_PIN = 9,
    RX_PIN = 10,
    TRIGGER_PIN = 12,
    MODE_OUTPUT = 1,
    MODE_ALTERNATE = 2,
    USART1_FUNCTION = 7,
};

static unsigned pin_mode(const machine *m, unsigned pin)
{
    return (m->stm32.moder >> (2 * pin)) & 3;
}

static void set_output(machine *m, uint32_t odr)
{
    bool is_high = (odr >> TRIGGER_PIN) & 1;
    m->stm32.odr = odr;
    if (is_high && pin_mode(m, TRIGGER_PIN) != MODE_OUTPUT) {
        machine_fault(m, "trigger raised while PA12 is not an output");
    }
    wire_set_trigger(m, is_high);
}

static void check_serial_line(machine *m, unsigned pin, uint32_t direction)
{
    const stm32_registers *chip = &m->stm32;
    const stm32_usart *usart = family_of(m)->usart;
    uint32_t needed = usart->enable | direction;
    if ((chip->usart_cr1 & needed) != needed) {
        machine_fault(m, "use of USART1 while it is disabled");
    } else if (pin_mode(m, pin) != MODE_ALTERNATE ||
               ((chip->afrh >> (4 * (pin - 8))) & 0xF) != USART1_FUNCTION) {
        machine_fault(m, "use of USART1 while PA%u is not connected to it", pin);
    } else if (chip->usart_cr1 & FRAME_FORMAT) {
        machine_fault(m, "use of USART1 with another frame than 8N1 at 16 samples a bit");
    } else if (direction == RE && usart->stalls_on_overrun && !(chip->usart_cr3 & OVRDIS)) {
        machine_fault(m, "use of USART1 without OVRDIS, so that an overrun would stall it");
    }
    wire_check_baud(m, "USART1", stm32_system_hz(m), chip->usart_brr);
}

static bool is_in(uint32_t address, uint32_t block)
{
    return address - block < STM32_BLOCK_BYTES;
}

static bool is_rng(const machine *m, uint32_t address)
{
    return is_in(address, STM32_RNG) && family_of(m)->rng_source != NO_RNG;
}

static bool is_accessible(machine *m, uint32_t address)
{
    const stm32_family *family = family_of(m);
    if (is_rng(m, address)) {
        return chip_require_clock(m, "the RNG", stm32_is_clocked(m, family->rng_clock));
    }
    if (is_in(address, family->gpioa)) {
        return chip_require_clock(m, "GPIOA", stm32_is_clocked(m, family->gpioa_clock));
    }
    return !is_in(address, family->usart->base) ||
           chip_require_clock(m, "USART1", stm32_is_clocked(m, family->usart_clock));
}

/* The registers that hold their value; NULL for any other address. */
static uint32_t *find_register(machine *m, uint32_t address)
{
    const stm32_family *family = family_of(m);
    const stm32_usart *usart = family->usart;
    stm32_registers *chip = &m->stm32;
    const struct {
        uint32_t address, *value;
    } registers[] = {
        {family->flash, &chip->flash_acr},
        {family->gpioa + MODER, &chip->moder},
        {family->gpioa + OSPEEDR, &chip->ospeedr},
        {family->gpioa + PUPDR, &chip->pupdr},
        {family->gpioa + AFRH, &chip->afrh},
        {usart->base + usart->cr1, &chip->usart_cr1},
        {usart->base + usart->cr3, &chip->usart_cr3},
        {usart->base + usart->brr, &chip->usart_brr},
    };
    for (size_t i = 0; i < sizeof registers / sizeof registers[0]; i++) {
        if (registers[i].address == address) {
            return registers[i].value;
        }
    }
    return NULL;
}

uint32_t stm32_read(machine *m, uint32_t address)
{
    const stm32_family *family = family_of(m);
    const stm32_usart *usart = family->usart;
    if (!is_accessible(m, address)) {
        return 0;
    }
    if (is_rng(m, address)) {
        return stm32_rng_read(m, address - STM32_RNG);
    }
    if (is_in(address, family->rcc)) {
        return stm32_rcc_read(m, address - family->rcc);
    }
    if (address == usart->base + usart->status) {
        return TXE | TC | (wire_poll(m) ? RXNE : 0);
    }
    if (address == usart->base + usart->receive) {
        check_serial_line(m, RX_PIN, RE);
        return wire_receive(m);
    }
    const uint32_t *stored = find_register(m, address);
    return stored ? *stored : chip_unmodelled(m, address);
}

static void store(machine *m, uint32_t address, uint32_t value)
{
    stm32_registers *chip = &m->stm32;
    const stm32_usart *usart = family_of(m)->usart;
    uint32_t *stored = find_register(m, address);
    bool is_locked = usart->stalls_on_overrun && chip->usart_cr1 & usart->enable;
    if (!stored) {
        chip_unmodelled(m, address);
    } else if (stored == &chip->flash_acr && value & LATENCY) {
        machine_fault(m, "flash wait states, which are not modelled");
    } else if (is_locked && (stored == &chip->usart_brr || stored == &chip->usart_cr3)) {
        machine_fault(m, "set-up of USART1 while it is enabled");
    } else {
        *stored = value;
    }
}

void stm32_write(machine *m, uint32_t address, uint32_t value)
{
    const stm32_family *family = family_of(m);
    if (!is_accessible(m, address)) {
        return;
    }
    if (is_rng(m, address)) {
        stm32_rng_write(m, address - STM32_RNG, value);
    } else if (is_in(address, family->rcc)) {
        stm32_rcc_write(m, address - family->rcc, value);
    } else if (address == family->usart->base + family->usart->transmit) {
        check_serial_line(m, TX_PIN, TE);
        wire_send(m, (uint8_t)value);
    } else if (address == family->gpioa + BSRR) {
        set_output(m, (m->stm32.odr & ~(value >> 16)) | (value & 0xFFFF));
    } else {
        store(m, address, value);
    }
}

void stm32_reset(machine *m, bool running)
{
    m->stm32 = family_of(m)->at_reset;
    if (running) {
        stm32_start_clocks(m);
        stm32_start_rng(m);
        m->stm32.moder = MODE_OUTPUT << (2 * TRIGGER_PIN);
    }
}
