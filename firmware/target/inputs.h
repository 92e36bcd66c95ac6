/* What the kernels take for granted, checked on behalf of the operations that call them. */
#ifndef TARGET_INPUTS_H
#define TARGET_INPUTS_H

#include <stdbool.h>

#include "core/poly.h"

/* Whether `polynomials` starts with one polynomial for each share, all in [0, q). */
bool target_are_reduced(const void *polynomials);

/* Whether c has tau coefficients that are 1 or -1, and no others. */
bool target_is_challenge(const hs_poly *c);

#endif
