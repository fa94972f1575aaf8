/* Evaluating an instruction wrongly on purpose, to find out which mistake explains a device's result. */
#ifndef HALFSTEP_MISTAKES_H
#define HALFSTEP_MISTAKES_H

#include "../halfstep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Each applies to AArch32's Advanced SIMD too, which otherwise takes little notice of FPSCR. */
typedef enum HalfstepMistake {
    HALFSTEP_SWAP_FUSED_AND_CHAINED,
    HALFSTEP_ROUND_TWICE, /* to the next wider format first */
    HALFSTEP_TININESS_AFTER_ROUNDING,
    HALFSTEP_LAST_NAN_WINS,
    HALFSTEP_FIRST_NAN_WINS, /* even if it is quiet and a later one signals */
    HALFSTEP_SWAP_MIN_AND_MINNM,
    HALFSTEP_ROUND_TO_NEAREST,
    HALFSTEP_ROUND_UP,
    HALFSTEP_ROUND_DOWN,
    HALFSTEP_ROUND_TO_ZERO,
    HALFSTEP_ROUND_TIES_AWAY,
    HALFSTEP_INVERT_FZ,
    HALFSTEP_INVERT_FZ16,
    HALFSTEP_INVERT_DN,
    HALFSTEP_INVERT_AHP,
    HALFSTEP_SIMD_OBEYS_FPSCR, /* in place of the standard FPSCR value */
} HalfstepMistake;

/* halfstep_evaluate(), making the mistake for this step only. Not for a machine that records history. */
HalfstepStop halfstep_evaluate_mistakenly(HalfstepMachine *machine, uint32_t opcode, HalfstepMistake mistake);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
