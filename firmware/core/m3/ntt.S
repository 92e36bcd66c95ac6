/* The constant-time NTT and inverse for the Cortex-M3. Bounds are in core/poly.h. */
#define TWIDDLE_WORDS 3
#include "core/m3/ntt.inc"
#include "core/m3/twiddle_product.inc"

transform hs_ntt_of, hs_ntt_twiddles, forward_block, 64, 16, 4, 1
transform hs_inverse_ntt, hs_inverse_ntt_twiddles, inverse_block, 1, 4, 16, 64
