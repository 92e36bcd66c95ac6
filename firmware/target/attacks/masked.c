/* The step of masked and hardened signing that the lab attacks. capture/attacks/routines.py mirrors
 * it. The host shares s afresh for each run, as the signer does before each product. */
#include "masking/sparse.h"
#include "target/state.h"

typedef struct {
    hs_small_poly s;
    hs_sparse c;
} factors;

typedef struct {
    hs_masks masks;
    hs_rotations rotations[HS_SHARES];
} scratch;

_Static_assert(sizeof(scratch) <= TARGET_SCRATCH_BYTES, "the workspace is too small");

static int run_shares(void *output, void *input, const hushsign_entropy *entropy, void *workspace)
{
    const factors *const in = input;
    scratch *const work = workspace;
    if (hs_masks_seed(&work->masks, entropy) == 0) {
        hs_masks_refill(&work->masks, 1);
        board_trigger_high();
        hs_sparse_multiply(output, &in->c, &in->s, work->rotations, sizeof(hs_rotations),
                           &work->masks);
        board_trigger_low();
    }
    return work->masks.status;
}
TARGET_OPERATION("attack-shares", run_shares, sizeof(factors), HS_PARTS * sizeof(hs_small_poly));
