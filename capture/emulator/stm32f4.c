/* The STM32F405's RCC, flash interface, GPIOA, USART1 and RNG, after ST's manual RM0090.
 * Where the chip would silently do nothing or deliver garbage, the model faults. */
#include "machine.h"

#include <stddef.h>

enum {
    PERIPHERALS = 0x40000000,
    PERIPHERAL_BYTES = 0x10061000,
    BLOCK_BYTES = 0x400,
    USART1 = 0x40011000,
    GPIOA = 0x40020000,
    RCC = 0x40023800,
    FLASH = 0x40023C00,
    RNG = 0x50060800,

    RCC_CR = RCC + 0x00,
    RCC_PLLCFGR = RCC + 0x04,
    RCC_CFGR = RCC + 0x08,
    FLASH_ACR = FLASH + 0x00,
    GPIOA_BSRR = GPIOA + 0x18,
    USART1_SR = USART1 + 0x00,
    USART1_DR = USART1 + 0x04,
    RNG_CR = RNG + 0x00,
    RNG_SR = RNG + 0x04,
    RNG_DR = RNG + 0x08,
};

enum {
    HSION = 1 << 0,
    HSIRDY = 1 << 1,
    HSEON = 1 << 16,
    HSERDY = 1 << 17,
    HSEBYP = 1 << 18,
    PLLON = 1 << 24,
    PLLRDY = 1 << 25,
    PLLSRC_HSE = 1 << 22,
    SW_HSE = 1,
    SWS_HSE = 1 << 2,
    GPIOAEN = 1 << 0,
    CCMDATARAMEN = 1 << 20,
    USART1EN = 1 << 4,
    RNG_CLOCK_ENABLE = 1 << 6,
    RE = 1 << 2,
    TE = 1 << 3,
    UE = 1 << 13,
    RXNE = 1 << 5,
    TC = 1 << 6,
    TXE = 1 << 7,
    RNGEN = 1 << 2,
    DRDY = 1 << 0,
    CECS = 1 << 1,
    SECS = 1 << 2,
    CEIS = 1 << 5,
    SEIS = 1 << 6,
};

enum {
    TX_PIN = 9,
    RX_PIN = 10,
    TRIGGER_PIN = 12,
    MODE_OUTPUT = 1,
    MODE_ALTERNATE = 2
};
enum {
    USART1_FUNCTION = 7,
    HSI_HZ = 16000000,
    BAUD_TOLERANCE_PERCENT = 3
};
/* A wait for the transmitter reads the status once, so this many reads are a wait for input. */
enum {
    IDLE_POLLS = 3
};

static unsigned pin_mode(const machine *m, unsigned pin)
{
    return (m->chip.moder >> (2 * pin)) & 3;
}

static void set_clock_control(machine *m, uint32_t value)
{
    stm32f4_registers *chip = &m->chip;
    /* HSEBYP can change only while the oscillator is off; the board has no crystal. */
    uint32_t bypass = (chip->rcc_cr & HSEON ? chip->rcc_cr : value) & HSEBYP;
    chip->rcc_cr = (value & (HSION | HSEON | PLLON)) | bypass | HSIRDY;
    if (value & HSEON && bypass) {
        chip->rcc_cr |= HSERDY;
    } else if (value & HSEON) {
        machine_fault(m, "HSE started without bypass, but the board has no crystal");
    }
    if (!(value & PLLON)) {
        return;
    }
    uint32_t external = chip->rcc_cr & HSERDY ? m->shared.clock_hz : 0;
    double source = chip->rcc_pllcfgr & PLLSRC_HSE ? external : HSI_HZ;
    double input = source / (chip->rcc_pllcfgr & 0x3F);
    double oscillator = input * ((chip->rcc_pllcfgr >> 6) & 0x1FF);
    unsigned q = (chip->rcc_pllcfgr >> 24) & 0xF;
    if (input >= 1e6 && input <= 2e6 && oscillator >= 100e6 && oscillator <= 432e6 && q >= 2 &&
        oscillator / q <= 48e6) {
        chip->rcc_cr |= PLLRDY;
    } else {
        machine_fault(m, "PLL started outside its limits");
    }
}

static void set_output(machine *m, uint32_t odr)
{
    machine_shared *shared = &m->shared;
    bool is_high = (odr >> TRIGGER_PIN) & 1;
    m->chip.odr = odr;
    if (is_high && pin_mode(m, TRIGGER_PIN) != MODE_OUTPUT) {
        machine_fault(m, "trigger raised while PA12 is not an output");
    } else if (is_high && !shared->trigger_is_high) {
        shared->trigger_count++;
        shared->trigger_rose = shared->cycles;
    } else if (!is_high && shared->trigger_is_high) {
        shared->trigger_fell = shared->cycles;
    }
    shared->trigger_is_high = is_high;
}

static void check_serial_line(machine *m, unsigned pin, uint32_t direction)
{
    const stm32f4_registers *chip = &m->chip;
    uint64_t clock = chip->rcc_cfgr & SWS_HSE ? m->shared.clock_hz : HSI_HZ;
    uint64_t needed = (uint64_t)m->shared.baud * chip->usart_brr;
    uint64_t error = clock > needed ? clock - needed : needed - clock;

    if ((chip->usart_cr1 & (UE | direction)) != (UE | direction)) {
        machine_fault(m, "use of USART1 while it is disabled");
    } else if (pin_mode(m, pin) != MODE_ALTERNATE ||
               ((chip->afrh >> (4 * (pin - 8))) & 0xF) != USART1_FUNCTION) {
        machine_fault(m, "use of USART1 while PA%u is not connected to it", pin);
    } else if (100 * error > BAUD_TOLERANCE_PERCENT * clock) {
        machine_fault(m, "use of USART1 at another rate than the host's %u baud", m->shared.baud);
    }
}

static uint32_t serial_status(machine *m)
{
    if (m->shared.to_target_bytes > 0) {
        return TXE | TC | RXNE;
    }
    if (++m->chip.empty_polls >= IDLE_POLLS) {
        machine_request_stop(m, STOP_IDLE);
    }
    return TXE | TC;
}

static uint32_t serial_receive(machine *m)
{
    check_serial_line(m, RX_PIN, RE);
    m->chip.empty_polls = 0;
    if (m->shared.to_target_bytes == 0) {
        return 0;
    }
    m->shared.to_target_bytes--;
    return *m->shared.to_target++;
}

/* Like the scope, this loses whatever does not fit its buffer before the host reads it. */
static void serial_send(machine *m, uint8_t byte)
{
    check_serial_line(m, TX_PIN, TE);
    m->chip.empty_polls = 0;
    if (m->shared.from_target_bytes < SERIAL_BUFFER_BYTES) {
        m->shared.from_target[m->shared.from_target_bytes++] = byte;
    }
}

static uint32_t rng_status(machine *m)
{
    stm32f4_registers *chip = &m->chip;
    uint32_t failure = m->shared.rng_failure;
    if (!(chip->rng_cr & RNGEN) || failure == RNG_STALLED) {
        return chip->rng_latched;
    }
    if (failure == RNG_CLOCK_ERROR || !(chip->rcc_cr & PLLRDY)) {
        chip->rng_latched |= CEIS;
        return chip->rng_latched | CECS;
    }
    if (failure == RNG_SEED_ERROR) {
        chip->rng_latched |= SEIS | SECS;
    }
    bool is_ready = m->shared.cycles >= chip->rng_ready_at && !(chip->rng_latched & SECS);
    return chip->rng_latched | (is_ready ? DRDY : 0);
}

static uint32_t rng_word(machine *m)
{
    machine_shared *shared = &m->shared;
    if (!(rng_status(m) & DRDY)) {
        machine_fault(m, "read of the RNG while it has no word ready");
        return 0;
    }
    if (shared->random_left == 0) {
        machine_fault(m, "read of the RNG after its last scripted word");
        return 0;
    }
    if (--shared->random_left < shared->random_reserve) {
        machine_request_stop(m, STOP_SERVICE);
    }
    shared->random_read++;
    m->chip.rng_ready_at = shared->cycles + shared->rng_cycles;
    return *shared->random++;
}

/* A seed error lasts until the generator is switched off and on again. */
static void set_rng_control(machine *m, uint32_t value)
{
    if (!(m->chip.rng_cr & RNGEN)) {
        m->chip.rng_latched &= ~(uint32_t)SECS;
        m->chip.rng_ready_at = m->shared.cycles + m->shared.rng_cycles;
    }
    m->chip.rng_cr = value;
}

static bool is_accessible(machine *m, uint32_t address, unsigned size)
{
    uint32_t block = address - (address % BLOCK_BYTES);
    if (block == RNG && !(m->chip.ahb2enr & RNG_CLOCK_ENABLE)) {
        machine_fault(m, "access to the RNG while its clock is off");
    } else if (block == GPIOA && !(m->chip.ahb1enr & GPIOAEN)) {
        machine_fault(m, "access to GPIOA while its clock is off");
    } else if (block == USART1 && !(m->chip.apb2enr & USART1EN)) {
        machine_fault(m, "access to USART1 while its clock is off");
    } else if (size != 4) {
        machine_fault(m, "%u-byte access to 0x%08x, which is not modelled", size, address);
    }
    return m->shared.stop != STOP_FAULT;
}

/* The registers that hold their value; NULL, after a fault, for any other address. */
static uint32_t *find_register(machine *m, uint32_t address)
{
    stm32f4_registers *chip = &m->chip;
    const struct {
        uint32_t address, *value;
    } registers[] = {
        {RCC_CR, &chip->rcc_cr},           {RCC_PLLCFGR, &chip->rcc_pllcfgr},
        {RCC_CFGR, &chip->rcc_cfgr},       {RCC + 0x30, &chip->ahb1enr},
        {RCC + 0x34, &chip->ahb2enr},      {RCC + 0x44, &chip->apb2enr},
        {FLASH_ACR, &chip->flash_acr},     {GPIOA + 0x00, &chip->moder},
        {GPIOA + 0x08, &chip->ospeedr},    {GPIOA + 0x0C, &chip->pupdr},
        {GPIOA + 0x24, &chip->afrh},       {USART1 + 0x08, &chip->usart_brr},
        {USART1 + 0x0C, &chip->usart_cr1}, {RNG_CR, &chip->rng_cr},
    };
    for (size_t i = 0; i < sizeof registers / sizeof registers[0]; i++) {
        if (registers[i].address == address) {
            return registers[i].value;
        }
    }
    machine_fault(m, "access to 0x%08x, which is not modelled", address);
    return NULL;
}

static uint64_t on_read(uc_engine *engine, uint64_t offset, unsigned size, void *context)
{
    (void)engine;
    machine *m = context;
    uint32_t address = PERIPHERALS + (uint32_t)offset;
    if (!is_accessible(m, address, size)) {
        return 0;
    }
    switch (address) {
    case RNG_SR:
        return rng_status(m);
    case RNG_DR:
        return rng_word(m);
    case USART1_SR:
        return serial_status(m);
    case USART1_DR:
        return serial_receive(m);
    default: {
        const uint32_t *stored = find_register(m, address);
        return stored ? *stored : 0;
    }
    }
}

static void on_write(uc_engine *engine, uint64_t offset, unsigned size, uint64_t wide,
                     void *context)
{
    (void)engine;
    machine *m = context;
    uint32_t address = PERIPHERALS + (uint32_t)offset;
    uint32_t value = (uint32_t)wide;
    if (!is_accessible(m, address, size)) {
        return;
    }
    if (address == USART1_DR) {
        serial_send(m, (uint8_t)value);
    } else if (address == GPIOA_BSRR) {
        set_output(m, (m->chip.odr & ~(value >> 16)) | (value & 0xFFFF));
    } else if (address == RNG_SR) {
        m->chip.rng_latched &= value | SECS;
    } else if (address == RNG_CR) {
        set_rng_control(m, value);
    } else if (address == RCC_CR) {
        set_clock_control(m, value);
    } else if (address == RCC_CFGR && value > SW_HSE && value != (SW_HSE | SWS_HSE)) {
        machine_fault(m, "clock configuration 0x%08x, which is not modelled", value);
    } else if (address == RCC_CFGR) {
        m->chip.rcc_cfgr = value & SW_HSE && m->chip.rcc_cr & HSERDY ? SW_HSE | SWS_HSE : value & 1;
    } else if (address == FLASH_ACR && (value & 0xF) != 0) {
        machine_fault(m, "flash wait states, which are not modelled");
    } else {
        uint32_t *stored = find_register(m, address);
        if (stored) {
            *stored = value;
        }
    }
}

void stm32f4_attach(machine *m)
{
    uc_mmio_map(m->engine, PERIPHERALS, PERIPHERAL_BYTES, on_read, m, on_write, m);
}

void stm32f4_reset(machine *m, bool running)
{
    m->shared.trigger_is_high = false;
    m->chip = (stm32f4_registers){
        .rcc_cr = HSION | HSIRDY,
        .rcc_pllcfgr = 0x24003010,
        .ahb1enr = CCMDATARAMEN,
        .moder = 0xA8000000,
        .pupdr = 0x64000000,
    };
    if (running) {
        m->chip.rcc_cr |= PLLON | PLLRDY;
        m->chip.ahb1enr |= GPIOAEN;
        m->chip.ahb2enr = RNG_CLOCK_ENABLE;
        m->chip.moder |= MODE_OUTPUT << (2 * TRIGGER_PIN);
        m->chip.rng_cr = RNGEN;
    }
}
