/* The plain profile's counterparts of the masked `keccak` and `ntt` operations. */
#include "core/keccak.h"
#include "core/poly.h"
#include "target/inputs.h"
#include "target/operation.h"

#define KERNEL(name, function, type, accepts)                                                      \
    static int run_##function(void *output, void *input, const hushsign_entropy *entropy,          \
                              void *workspace)                                                     \
    {                                                                                              \
        (void)entropy;                                                                             \
        (void)workspace;                                                                           \
        board_trigger_high();                                                                      \
        function(input);                                                                           \
        board_trigger_low();                                                                       \
        *(type *)output = *(const type *)input;                                                    \
        return 0;                                                                                  \
    }                                                                                              \
    TARGET_OPERATION(name, run_##function, sizeof(type), sizeof(type), accepts)

KERNEL("keccak", hs_keccak_permute, hs_keccak_state, NULL);
KERNEL("ntt", hs_ntt, hs_poly, target_are_reduced);
