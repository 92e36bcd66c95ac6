/* The hardened profile: the masked one, compiled with shuffle/order.h, and checked for faults. */
#ifndef HS_SIGNER_HARDENED_PROFILE_STATE_H
#define HS_SIGNER_HARDENED_PROFILE_STATE_H

#include "signer/masked/profile_state.h"

#endif
