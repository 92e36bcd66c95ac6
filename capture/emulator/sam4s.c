/* The ATSAM4S2A's power manager, flash controller, watchdog, PIOA and UART0. */
#include <stddef.h>

#include "chip.h"

enum {
    BLOCK_BYTES = 0x200,
    PMC_PCER0 = 0x400E0410,
    CKGR_MOR = 0x400E0420,
    PMC_MCKR = 0x400E0430,
    PMC_SR = 0x400E0468,
    UART0 = 0x400E0600,
    UART0_CR = UART0 + 0x00,
    UART0_MR = UART0 + 0x04,
    UART0_SR = UART0 + 0x14,
    UART0_RHR = UART0 + 0x18,
    UART0_THR = UART0 + 0x1C,
    UART0_BRGR = UART0 + 0x20,
    EEFC_FMR = 0x400E0A00,
    PIOA = 0x400E0E00,
    PIOA_PER = PIOA + 0x00,
    PIOA_PDR = PIOA + 0x04,
    PIOA_OER = PIOA + 0x10,
    PIOA_SODR = PIOA + 0x30,
    PIOA_CODR = PIOA + 0x34,
    PIOA_ABCDSR1 = PIOA + 0x70,
    PIOA_ABCDSR2 = PIOA + 0x74,
    WDT_MR = 0x400E1454,
};
enum {
    MOSCXTEN = 1 << 0,
    MOSCXTBY = 1 << 1,
    MOSCRCEN = 1 << 3,
    KEY_MASK = 0xFF << 16,
    KEY = 0x37 << 16,
    MOSCSEL = 1 << 24,
    MAIN_CLOCK = 1,
    MCKRDY = 1 << 3,
    MOSCSELS = 1 << 16,
    UART0_CLOCK = 1 << 8,
    PIOA_CLOCK = 1 << 11,
    FWS = 0xF << 8,
    CLOE = 1 << 26,
    WDDIS = 1 << 15,
    RXEN = 1 << 4,
    TXEN = 1 << 6,
    NO_PARITY = 4 << 9,
    RXRDY = 1 << 0,
    TXRDY = 1 << 1,
    TXEMPTY = 1 << 9,
};
enum {
    TRIGGER = 1 << 7,
    RX_PIN = 9,
    TX_PIN = 10,
    INTERNAL_HZ = 4000000,
    SAMPLES_PER_BIT = 16,
};

static void set_oscillator(machine *m, uint32_t value)
{
    if ((value & KEY_MASK) != KEY) {
        machine_fault(m, "write to CKGR_MOR without its key");
    } else if (value & MOSCXTEN || (value & MOSCSEL && !(value & MOSCXTBY))) {
        machine_fault(m, "oscillator started without bypass, but the board has no crystal");
    }
    m->sam4s.oscillator = value & ~(uint32_t)KEY_MASK;
}

static void set_output(machine *m, uint32_t high_pins)
{
    sam4s_registers *chip = &m->sam4s;
    bool is_high = high_pins & TRIGGER;
    chip->high_pins = high_pins;
    if (is_high && !(chip->pio_pins & chip->output_pins & TRIGGER)) {
        machine_fault(m, "trigger raised while PA7 is not an output");
    } else if (is_high && chip->flash_mode & CLOE) {
        machine_fault(m, "trigger raised while CLOE is set, which misaligns traces");
    }
    wire_set_trigger(m, is_high);
}

static void check_serial_line(machine *m, unsigned pin, uint32_t direction)
{
    const sam4s_registers *chip = &m->sam4s;
    uint32_t elsewhere = chip->pio_pins | chip->function_select[0] | chip->function_select[1];
    if (!(chip->uart_enabled & direction)) {
        machine_fault(m, "use of UART0 while it is disabled");
    } else if ((elsewhere >> pin) & 1) {
        machine_fault(m, "use of UART0 while PA%u is not connected to it", pin);
    } else if (chip->uart_mode != NO_PARITY) {
        machine_fault(m, "use of UART0 with another frame than 8N1");
    } else if (!(chip->watchdog_mode & WDDIS)) {
        machine_fault(m, "use of UART0 while the watchdog runs, and resets the chip within 16 s");
    }
    uint32_t clock_hz = chip->oscillator & MOSCSEL ? m->shared.clock_hz : INTERNAL_HZ;
    wire_check_baud(m, "UART0", clock_hz, (uint64_t)SAMPLES_PER_BIT * chip->uart_divisor);
}

static bool is_accessible(machine *m, uint32_t address)
{
    uint32_t clocks = m->sam4s.peripheral_clocks;
    if (address - UART0 < BLOCK_BYTES) {
        return chip_require_clock(m, "UART0", clocks & UART0_CLOCK);
    }
    return address - PIOA >= BLOCK_BYTES || chip_require_clock(m, "PIOA", clocks & PIOA_CLOCK);
}

/* The registers that can be read back; NULL for any other address. */
static uint32_t *find_register(sam4s_registers *chip, uint32_t address)
{
    switch (address) {
    case CKGR_MOR:
        return &chip->oscillator;
    case PMC_MCKR:
        return &chip->master_clock;
    case EEFC_FMR:
        return &chip->flash_mode;
    case WDT_MR:
        return &chip->watchdog_mode;
    case UART0_MR:
        return &chip->uart_mode;
    case UART0_BRGR:
        return &chip->uart_divisor;
    case PIOA_ABCDSR1:
    case PIOA_ABCDSR2:
        return &chip->function_select[address == PIOA_ABCDSR2];
    default:
        return NULL;
    }
}

static uint32_t sam4s_read(machine *m, uint32_t address)
{
    if (!is_accessible(m, address)) {
        return 0;
    }
    if (address == PMC_SR) {
        return MCKRDY | MOSCSELS;
    }
    if (address == UART0_SR) {
        return TXRDY | TXEMPTY | (wire_poll(m) ? RXRDY : 0);
    }
    if (address == UART0_RHR) {
        check_serial_line(m, RX_PIN, RXEN);
        return wire_receive(m);
    }
    const uint32_t *stored = find_register(&m->sam4s, address);
    return stored ? *stored : chip_unmodelled(m, address);
}

static void store(machine *m, uint32_t address, uint32_t value)
{
    sam4s_registers *chip = &m->sam4s;
    uint32_t *stored = find_register(chip, address);
    if (!stored) {
        chip_unmodelled(m, address);
    } else if (address == EEFC_FMR && value & FWS) {
        machine_fault(m, "flash wait states, which are not modelled");
    } else if (address == PMC_MCKR && value != MAIN_CLOCK) {
        machine_fault(m, "clock configuration 0x%08x, which is not modelled", value);
    } else if (address == WDT_MR && chip->watchdog_is_locked) {
        machine_fault(m, "second write to WDT_MR, which takes only one");
    } else {
        *stored = value;
        chip->watchdog_is_locked |= address == WDT_MR;
    }
}

static void sam4s_write(machine *m, uint32_t address, uint32_t value)
{
    sam4s_registers *chip = &m->sam4s;
    if (!is_accessible(m, address)) {
        return;
    }
    switch (address) {
    case PMC_PCER0:
        chip->peripheral_clocks |= value;
        break;
    case CKGR_MOR:
        set_oscillator(m, value);
        break;
    case UART0_CR: /* each disable bit lies above its enable bit, and wins */
        chip->uart_enabled = (chip->uart_enabled | value) & ~(value >> 1) & (RXEN | TXEN);
        break;
    case UART0_THR:
        check_serial_line(m, TX_PIN, TXEN);
        wire_send(m, (uint8_t)value);
        break;
    case PIOA_PER:
        chip->pio_pins |= value;
        break;
    case PIOA_PDR:
        chip->pio_pins &= ~value;
        break;
    case PIOA_OER:
        chip->output_pins |= value;
        break;
    case PIOA_SODR:
        set_output(m, chip->high_pins | value);
        break;
    case PIOA_CODR:
        set_output(m, chip->high_pins & ~value);
        break;
    default:
        store(m, address, value);
    }
}

static void sam4s_reset(machine *m, bool running)
{
    m->sam4s = (sam4s_registers){
        .oscillator = MOSCRCEN,
        .master_clock = MAIN_CLOCK,
        .flash_mode = running ? 0 : CLOE,
        .watchdog_mode = running ? WDDIS : 0x3FFF2FFF,
        .peripheral_clocks = running ? PIOA_CLOCK : 0,
        .pio_pins = UINT32_MAX,
        .output_pins = running ? TRIGGER : 0,
    };
}

const chip_model sam4s_model = {"sam4s", sam4s_reset, sam4s_read, sam4s_write, NULL};
