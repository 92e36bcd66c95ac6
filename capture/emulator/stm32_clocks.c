/* The STM32's RCC: the external clock, the RNG's clock and the peripherals' gates. */
#include "stm32.h"

enum {
    CR = 0x00,
    PLLCFGR = 0x04,
    CRRCR = 0x98,

    HSEON = 1 << 16,
    HSERDY = 1 << 17,
    HSEBYP = 1 << 18,
    PLLON = 1 << 24,
    PLLRDY = 1 << 25,
    PLLSRC_HSE = 1 << 22,
    HSI48ON = 1 << 0,
    HSI48RDY = 1 << 1,
    SW_MASK = 3,
    SWS_SHIFT = 2,
};

bool stm32_is_clocked(const machine *m, stm32_gate gate)
{
    return (m->stm32.rcc[gate.offset / 4] >> gate.bit) & 1;
}

bool stm32_rng_has_source(const machine *m)
{
    return m->stm32.rcc[CR] & PLLRDY || m->stm32.rcc[CRRCR / 4] & HSI48RDY;
}

uint32_t stm32_system_hz(const machine *m)
{
    const stm32_family *family = family_of(m);
    bool is_external = m->stm32.rcc[family->cfgr / 4] >> SWS_SHIFT == family->hse_source;
    return is_external ? m->shared.clock_hz : family->internal_hz;
}

static bool pll_is_within_limits(const machine *m)
{
    uint32_t setting = m->stm32.rcc[PLLCFGR / 4];
    uint32_t external = m->stm32.rcc[CR] & HSERDY ? m->shared.clock_hz : 0;
    double source = setting & PLLSRC_HSE ? external : family_of(m)->internal_hz;
    double input = source / (setting & 0x3F);
    double vco = input * ((setting >> 6) & 0x1FF);
    unsigned q = (setting >> 24) & 0xF;
    return input >= 1e6 && input <= 2e6 && vco >= family_of(m)->lowest_vco_hz && vco <= 432e6 &&
           q >= 2 && vco / q <= 48e6;
}

static void set_control(machine *m, uint32_t value)
{
    uint32_t *control = &m->stm32.rcc[CR];
    /* HSEBYP can change only while the oscillator is off; the board has no crystal. */
    uint32_t bypass = (*control & HSEON ? *control : value) & HSEBYP;
    *control = (value & ~(uint32_t)(HSERDY | HSEBYP | PLLRDY)) | bypass;
    if (value & HSEON && bypass) {
        *control |= HSERDY;
    } else if (value & HSEON) {
        machine_fault(m, "HSE started without bypass, but the board has no crystal");
    }
    if (!(value & PLLON)) {
        return;
    }
    if (family_of(m)->rng_source != RNG_FROM_PLL) {
        machine_fault(m, "start of the PLL, which is not modelled");
    } else if (pll_is_within_limits(m)) {
        *control |= PLLRDY;
    } else {
        machine_fault(m, "PLL started outside its limits");
    }
}

static void select_system_clock(machine *m, uint32_t value)
{
    const stm32_family *family = family_of(m);
    uint32_t source = value & ~(uint32_t)(SW_MASK << SWS_SHIFT);
    if (source != 0 && source != family->hse_source) {
        machine_fault(m, "clock configuration 0x%08x, which is not modelled", value);
    } else if (source != 0 && !(m->stm32.rcc[CR] & HSERDY)) {
        machine_fault(m, "switch to the HSE before it is ready");
    }
    m->stm32.rcc[family->cfgr / 4] = source | source << SWS_SHIFT;
}

static bool is_modelled(const stm32_family *family, uint32_t offset)
{
    return offset == CR || offset == family->cfgr || offset == family->gpioa_clock.offset ||
           offset == family->usart_clock.offset || offset == family->rng_clock.offset ||
           (family->rng_source == RNG_FROM_PLL && offset == PLLCFGR) ||
           (family->rng_source == RNG_FROM_HSI48 && offset == CRRCR);
}

uint32_t stm32_rcc_read(machine *m, uint32_t offset)
{
    const stm32_family *family = family_of(m);
    return is_modelled(family, offset) ? m->stm32.rcc[offset / 4]
                                       : chip_unmodelled(m, family->rcc + offset);
}

void stm32_rcc_write(machine *m, uint32_t offset, uint32_t value)
{
    const stm32_family *family = family_of(m);
    if (!is_modelled(family, offset)) {
        chip_unmodelled(m, family->rcc + offset);
    } else if (offset == CR) {
        set_control(m, value);
    } else if (offset == family->cfgr) {
        select_system_clock(m, value);
    } else if (offset == CRRCR) {
        m->stm32.rcc[CRRCR / 4] = value & HSI48ON ? HSI48ON | HSI48RDY : 0;
    } else {
        m->stm32.rcc[offset / 4] = value;
    }
}

static void open_gate(machine *m, stm32_gate gate)
{
    m->stm32.rcc[gate.offset / 4] |= 1U << gate.bit;
}

void stm32_start_clocks(machine *m)
{
    const stm32_family *family = family_of(m);
    open_gate(m, family->gpioa_clock);
    if (family->rng_source == RNG_FROM_PLL) {
        m->stm32.rcc[CR] |= PLLON | PLLRDY;
    } else if (family->rng_source == RNG_FROM_HSI48) {
        m->stm32.rcc[CRRCR / 4] = HSI48ON | HSI48RDY;
    }
    if (family->rng_source != NO_RNG) {
        open_gate(m, family->rng_clock);
    }
}
