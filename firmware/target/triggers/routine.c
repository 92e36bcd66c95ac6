/* Lab build: the trigger marks the first call of one routine within an operation, up to its return
 * or its first opening. The linker puts these wrappers in place; the library is as shipped. */
#include <stdint.h>

#include "core/opening.h"

#ifndef TRIGGER_ROUTINE
#define TRIGGER_ROUTINE "hs_profile_load_key"
#endif

/* Each routine takes at most four words and returns at most one, all in registers. */
typedef uintptr_t routine(uintptr_t r0, uintptr_t r1, uintptr_t r2, uintptr_t r3);
routine real_routine __asm__("__real_" TRIGGER_ROUTINE);
routine wrapped_routine __asm__("__wrap_" TRIGGER_ROUTINE);
void __real_board_trigger_high(void);
void __real_board_trigger_low(void);
void __real_hs_open_shares(uint32_t *out, uint32_t *shares, size_t words, hs_reason reason);

static enum {
    IDLE,
    ARMED,
    HIGH
} trigger;

static void fall(void)
{
    if (trigger == HIGH) {
        __real_board_trigger_low();
        trigger = IDLE;
    }
}

void __wrap_board_trigger_high(void)
{
    trigger = ARMED;
}

void __wrap_board_trigger_low(void)
{
    trigger = IDLE;
}

uintptr_t wrapped_routine(uintptr_t r0, uintptr_t r1, uintptr_t r2, uintptr_t r3)
{
    if (trigger == ARMED) {
        trigger = HIGH;
        __real_board_trigger_high();
    }
    uintptr_t result = real_routine(r0, r1, r2, r3);
    fall();
    return result;
}

void __wrap_hs_open_shares(uint32_t *out, uint32_t *shares, size_t words, hs_reason reason)
{
    fall();
    __real_hs_open_shares(out, shares, words, reason);
}
