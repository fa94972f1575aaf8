/* Floating-point calls as data: making them up, performing them, and describing a wrong answer. */
#pragma once

#include "fp/format.h"
#include "fp/hook.h"

typedef struct FpOutcome {
    uint64_t result;
    uint8_t flags;
} FpOutcome;

/* SplitMix64 */
INLINE uint64_t fp_random(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* Any modes, and no flags. */
FpEnv fp_random_env(uint64_t *seed);
/* Any variant of an operation, with no operands yet. */
FpCall fp_random_call(FpOperation operation, FpFormat format, const FpEnv *env, uint64_t *seed);
/* Operands that favour special values, ties, cancellation and the ends of the range. */
void fp_random_operands(FpCall *call, uint64_t *seed);

unsigned fp_operand_width(const FpCall *call, unsigned position);
unsigned fp_result_width(const FpCall *call);

/* Calls fp/fp.h. */
FpOutcome fp_perform(const FpCall *call, FpEnv env);

/* Prints the call if the outcomes differ. */
bool fp_outcomes_agree(const FpCall *call, FpEnv env, FpOutcome got, FpOutcome want);
