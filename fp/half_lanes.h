/* Half-precision multiply-add on a whole vector, in portable C. */
#pragma once

#include "fp/fp.h"

enum { FP_HALF_LANES = 8 };

/* fp_mul_add() on the first `count` lanes; the other lanes of the result are zero. Unlike fp/plain.h it works
 * in any mode of the host, and with any `env`. */
void fp_half_mul_add_lanes(uint16_t result[FP_HALF_LANES], const uint16_t addend[FP_HALF_LANES],
                           const uint16_t x[FP_HALF_LANES], const uint16_t y[FP_HALF_LANES], unsigned count,
                           unsigned mac_flags, FpEnv *env);
