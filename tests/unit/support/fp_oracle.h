/* What a call should give, worked out with MPFR and sharing no arithmetic with fp/. */
#pragma once

#include "tests/unit/support/fp_calls.h"

FpOutcome fp_oracle(const FpCall *call, FpEnv env);
