/* The peripherals of a chip, and the wires that join them to the scope.
 * Where the chip would silently do nothing or deliver garbage, its model faults. */
#ifndef EMULATOR_CHIP_H
#define EMULATOR_CHIP_H

#include "machine.h"

struct chip_model {
    const char *family;
    /* `running` leaves the RNG and the trigger pin as start-up code would. */
    void (*reset)(machine *m, bool running);
    uint32_t (*read)(machine *m, uint32_t address);
    void (*write)(machine *m, uint32_t address, uint32_t value);
    const void *details;
};

extern const chip_model stm32f2_model, stm32f3_model, stm32f4_model, stm32l4_model, sam4s_model;

/* Faults, and returns 0 for the sake of a read. */
uint32_t chip_unmodelled(machine *m, uint32_t address);
/* Faults, and returns false, unless the peripheral's clock is on. */
bool chip_require_clock(machine *m, const char *peripheral, bool is_on);

void wire_set_trigger(machine *m, bool is_high);
/* Faults unless clock_hz / divisor is the host's baud rate. */
void wire_check_baud(machine *m, const char *uart, uint64_t clock_hz, uint64_t divisor);
/* A look at the receiver. The machine stops when the firmware keeps finding it empty. */
bool wire_poll(machine *m);
uint8_t wire_receive(machine *m);
void wire_send(machine *m, uint8_t byte);

#endif
