#include "target/state.h"

_Static_assert(HUSHSIGN_PUBLIC_KEY_BYTES + HUSHSIGN_SIGNATURE_BYTES < TARGET_BUFFER_BYTES,
               "the input buffer must hold a public key and an overlong signature");

target_overlay overlay;
target_session session;
_Alignas(8) uint8_t library_result[HUSHSIGN_SIGNATURE_BYTES];

#define NAME_MEMBER(name, member)                                                                  \
    __asm__(".global " name "\n.set " name ", overlay + %c0\n.size " name ", %c1"                  \
            :                                                                                      \
            : "i"(offsetof(target_overlay, member)), "i"(sizeof overlay.member))

/* The lab finds these by symbol. Only inside a function can assembly be given constants. */
__attribute__((used)) static void name_buffers(void)
{
    NAME_MEMBER("target_workspace", workspace);
    NAME_MEMBER("target_input", input);
    NAME_MEMBER("target_output", output);
}
