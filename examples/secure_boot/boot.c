/* A bootloader that starts the application in the slot only if its signature is valid. */
#include "boards/board.h"
#include "hushsign.h"

/* slot.ld places the slot, and public_key.S holds the root of trust. */
extern const struct {
    uint32_t application_bytes;
    uint8_t signature[HUSHSIGN_SIGNATURE_BYTES];
} slot_header;
extern const uint8_t application_start[], slot_end[];
extern const uint8_t boot_public_key[HUSHSIGN_PUBLIC_KEY_BYTES];

/* The start of a vector table. */
typedef struct {
    uint32_t stack, entry;
} start_vectors;

static hushsign_verify_workspace workspace;

static int verify_slot(void)
{
    /* No signature that the key made for another purpose can boot. */
    static const char context[] = "boot";
    const size_t bytes = slot_header.application_bytes;
    if (bytes < sizeof(start_vectors) ||
        bytes > (uintptr_t)slot_end - (uintptr_t)application_start) {
        return HUSHSIGN_ERROR_SIGNATURE;
    }
    return hushsign_verify(slot_header.signature, sizeof slot_header.signature, boot_public_key,
                           application_start, bytes, (const uint8_t *)context, sizeof context - 1,
                           hushsign_only_to_verify(&workspace));
}

static void print(const char *text)
{
    while (*text != '\0') {
        board_send((uint8_t)*text++);
    }
}

static _Noreturn void refuse(int result)
{
    print("refused: ");
    print(hushsign_strerror(result));
    for (;;) {
        board_receive(); /* a product would take a new image here */
    }
}

static _Noreturn void start_application(void)
{
    const start_vectors *vectors = (const start_vectors *)application_start;
    __asm__ volatile("mov sp, %0\n\tbx %1" : : "r"(vectors->stack), "r"(vectors->entry));
    __builtin_unreachable();
}

int main(void)
{
    board_trigger_high();
    const int result = verify_slot();
    board_trigger_low();
    if (result != HUSHSIGN_OK) {
        refuse(result);
    }
    start_application();
}
