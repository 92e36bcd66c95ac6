/* The RNG of the STM32F2, F4 and L4. */
#include "stm32.h"

enum {
    CR = 0x00,
    SR = 0x04,
    DR = 0x08,

    RNGEN = 1 << 2,
    DRDY = 1 << 0,
    CECS = 1 << 1,
    SECS = 1 << 2,
    CEIS = 1 << 5,
    SEIS = 1 << 6,
};

static uint32_t rng_status(machine *m)
{
    stm32_registers *chip = &m->stm32;
    uint32_t failure = m->shared.rng_failure;
    if (!(chip->rng_cr & RNGEN) || failure == RNG_STALLED) {
        return chip->rng_latched;
    }
    if (failure == RNG_CLOCK_ERROR || !stm32_rng_has_source(m)) {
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
    m->stm32.rng_ready_at = shared->cycles + shared->rng_cycles;
    return *shared->random++;
}

/* A seed error lasts until the generator is switched off and on again. */
static void set_rng_control(machine *m, uint32_t value)
{
    if (!(m->stm32.rng_cr & RNGEN)) {
        m->stm32.rng_latched &= ~(uint32_t)SECS;
        m->stm32.rng_ready_at = m->shared.cycles + m->shared.rng_cycles;
    }
    m->stm32.rng_cr = value;
}

uint32_t stm32_rng_read(machine *m, uint32_t offset)
{
    switch (offset) {
    case CR:
        return m->stm32.rng_cr;
    case SR:
        return rng_status(m);
    case DR:
        return rng_word(m);
    default:
        return chip_unmodelled(m, STM32_RNG + offset);
    }
}

void stm32_rng_write(machine *m, uint32_t offset, uint32_t value)
{
    if (offset == CR) {
        set_rng_control(m, value);
    } else if (offset == SR) {
        m->stm32.rng_latched &= value | SECS;
    } else {
        chip_unmodelled(m, STM32_RNG + offset);
    }
}

void stm32_start_rng(machine *m)
{
    m->stm32.rng_cr = RNGEN;
}
