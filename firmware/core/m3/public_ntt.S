/* The variable-time NTT and inverse for the Cortex-M3. See core/public.h. */
#define TWIDDLE_WORDS 2
#include "core/m3/ntt.inc"

/* Barrett multiplication with an exact high product, in six to eight cycles. */
.macro multiply x, quotient, value
    smull   spare, temp, \x, \quotient
    mul     \x, \x, \value
    mls     \x, temp, q, \x
.endm

transform hs_public_ntt_of, hs_public_ntt_twiddles, forward_block, 64, 16, 4, 1
transform hs_public_inverse_ntt, hs_public_inverse_ntt_twiddles, inverse_block, 1, 4, 16, 64
