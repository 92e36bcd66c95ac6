/* Everything that the target keeps in RAM. The build links state.c alone to see what fits. */
#ifndef TARGET_STATE_H
#define TARGET_STATE_H

#include <stdbool.h>

#include "hushsign.h"
#include "signer/workspace.h"
#include "target/operation.h"

#define TARGET_LARGER(a, b) ((a) > (b) ? (a) : (b))

/* Enough for the buffers to end where the workspace ends, and for a verification to stop short of
 * the input. */
#define TARGET_SCRATCH_BYTES                                                                       \
    (TARGET_LARGER(TARGET_LARGER(sizeof(hushsign_workspace),                                       \
                                 sizeof(hs_verify_workspace) + TARGET_BUFFER_BYTES),               \
                   2 * TARGET_BUFFER_BYTES + sizeof(uint64_t)) -                                   \
     2 * TARGET_BUFFER_BYTES)

/* The workspace is idle while data is on the line, so the buffers lie inside it. Whoever hands all
 * of it to the library takes the input out first, and fills in the output afterwards. */
typedef union {
    hushsign_workspace workspace;
    struct {
        uint8_t scratch[TARGET_SCRATCH_BYTES];
        _Alignas(8) uint8_t output[TARGET_BUFFER_BYTES];
        _Alignas(8) uint8_t input[TARGET_BUFFER_BYTES];
    };
} target_overlay;

typedef enum {
    NO_MESSAGE,
    HASHING,
    HASHED
} target_message;

typedef struct {
    hushsign_key key;
    hushsign_seed seed; /* xi or rnd, during one call */
    hushsign_mu_state mu_state;
    uint8_t mu[HUSHSIGN_MU_BYTES];
    size_t input_bytes, output_bytes;
    target_message message;
    bool has_key, uses_callback;
} target_session;

extern target_overlay overlay;
extern target_session session;
/* Where the library writes a signature or a public key. */
extern uint8_t library_result[HUSHSIGN_SIGNATURE_BYTES];

#endif
