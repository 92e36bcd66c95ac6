#include "chip.h"

#include <string.h>

enum {
    PERIPHERALS = 0x40000000,
    PERIPHERAL_BYTES = 0x10061000,
    BAUD_TOLERANCE_PERCENT = 3,
    /* A wait for the transmitter reads the status once, so this many reads are a wait for input. */
    IDLE_POLLS = 3
};

static bool is_word(machine *m, uint32_t address, unsigned size)
{
    if (size != 4) {
        machine_fault(m, "%u-byte access to 0x%08x, which is not modelled", size, address);
    }
    return size == 4;
}

static uint64_t on_read(uc_engine *engine, uint64_t offset, unsigned size, void *context)
{
    (void)engine;
    machine *m = context;
    uint32_t address = PERIPHERALS + (uint32_t)offset;
    return is_word(m, address, size) ? m->model->read(m, address) : 0;
}

static void on_write(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                     void *context)
{
    (void)engine;
    machine *m = context;
    uint32_t address = PERIPHERALS + (uint32_t)offset;
    if (is_word(m, address, size)) {
        m->model->write(m, address, (uint32_t)value);
    }
}

bool chip_attach(machine *m, const char *family)
{
    static const chip_model *const models[] = {&stm32f2_model, &stm32f3_model, &stm32f4_model,
                                               &stm32l4_model, &sam4s_model};
    for (size_t i = 0; i < sizeof models / sizeof models[0]; i++) {
        if (strcmp(models[i]->family, family) == 0) {
            m->model = models[i];
        }
    }
    uc_mmio_map(m->engine, PERIPHERALS, PERIPHERAL_BYTES, on_read, m, on_write, m);
    return m->model != NULL;
}

void chip_reset(machine *m, bool running)
{
    m->shared.trigger_is_high = false;
    m->empty_polls = 0;
    m->model->reset(m, running);
}

uint32_t chip_unmodelled(machine *m, uint32_t address)
{
    machine_fault(m, "access to 0x%08x, which is not modelled", address);
    return 0;
}

bool chip_require_clock(machine *m, const char *peripheral, bool is_on)
{
    if (!is_on) {
        machine_fault(m, "access to %s while its clock is off", peripheral);
    }
    return is_on;
}

void wire_set_trigger(machine *m, bool is_high)
{
    machine_shared *shared = &m->shared;
    if (is_high && !shared->trigger_is_high) {
        shared->trigger_count++;
        shared->trigger_rose = shared->cycles;
    } else if (!is_high && shared->trigger_is_high) {
        shared->trigger_fell = shared->cycles;
    }
    shared->trigger_is_high = is_high;
}

void wire_check_baud(machine *m, const char *uart, uint64_t clock_hz, uint64_t divisor)
{
    uint64_t needed = m->shared.baud * divisor;
    uint64_t error = clock_hz > needed ? clock_hz - needed : needed - clock_hz;
    if (100 * error > BAUD_TOLERANCE_PERCENT * clock_hz) {
        machine_fault(m, "use of %s at another rate than the host's %u baud", uart, m->shared.baud);
    }
}

bool wire_poll(machine *m)
{
    if (m->shared.to_target_bytes == 0 && ++m->empty_polls >= IDLE_POLLS) {
        machine_request_stop(m, STOP_IDLE);
    }
    return m->shared.to_target_bytes > 0;
}

uint8_t wire_receive(machine *m)
{
    m->empty_polls = 0;
    if (m->shared.to_target_bytes == 0) {
        return 0;
    }
    m->shared.to_target_bytes--;
    return *m->shared.to_target++;
}

/* Like the scope, this loses whatever does not fit its buffer before the host reads it. */
void wire_send(machine *m, uint8_t byte)
{
    m->empty_polls = 0;
    if (m->shared.from_target_bytes < SERIAL_BUFFER_BYTES) {
        m->shared.from_target[m->shared.from_target_bytes++] = byte;
    }
}
