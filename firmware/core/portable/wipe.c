#include "core/wipe.h"

#include <stdint.h>
#include <string.h>

/* A host compiler's frames are larger than a Cortex-M's, and less predictable. */
#define HOST_STACK_FACTOR 8

void hs_wipe(void *memory, size_t bytes)
{
    memset(memory, 0, bytes);
    __asm__ volatile("" : : "r"(memory) : "memory"); /* the zeros count as read */
}

void hs_wipe_stack(void)
{
    uint8_t below_caller[HOST_STACK_FACTOR * HS_STACK_WIPE_BYTES];
    hs_wipe(below_caller, sizeof below_caller);
}

void hs_wipe_stack_to(size_t bytes)
{
    (void)bytes;
    hs_wipe_stack();
}
