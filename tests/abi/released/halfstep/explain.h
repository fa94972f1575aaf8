/* What an instruction's arithmetic does, in words, reported by the code that performs it. */
#ifndef HALFSTEP_EXPLAIN_H
#define HALFSTEP_EXPLAIN_H

#include "../halfstep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Explains the instruction at the PC and leaves the machine as it was. Returns lines of text that the caller
 * frees, or null on failure. */
char *halfstep_explain(HalfstepMachine *machine);
/* What the next step would read, write and access, found in the same way. No device is touched: a read of one
 * gives 0. Null on failure; otherwise valid until the next call of either function. */
const HalfstepStep *halfstep_preview(HalfstepMachine *machine);

/* One floating-point operation of a step: a lane, or a stage of a reduction. */
typedef struct HalfstepFpOperation {
    unsigned lane;
    uint8_t raised;      /* exception flags, as in FPSR */
    uint8_t result_size; /* in bytes; 0 if the result is not a floating-point value */
    uint64_t result;
    bool made_nan, made_infinity; /* from operands that were neither */
    bool is_multiply_add, is_fused;
    uint64_t other_form; /* of a multiply-add: its result if chained instead of fused, or the reverse */
} HalfstepFpOperation;

/* Keeps a record of these for each step that halfstep_step() takes or an observer sees. */
bool halfstep_record_fp_operations(HalfstepMachine *machine, bool enable);
const HalfstepFpOperation *halfstep_last_fp_operations(const HalfstepMachine *machine, size_t *count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
