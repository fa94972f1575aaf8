/* What an A64 function has done to the stack, read from its code where there is no call-frame information. */
#pragma once

#include "halfstep/symbols.h"

typedef struct Prologue {
    bool has_made_record;
    uint64_t depth; /* below the CFA: of the frame record, or else of the stack pointer */
} Prologue;

/* Follows the stack pointer from a function's start until x29 points at a frame record, or to the PC. */
Prologue read_prologue(HalfstepMachine *machine, uint64_t start, uint64_t pc);
/* Notes in `saved_at`, which is as in HalfstepFrame, the registers that are on the stack when the function is
 * at `pc`. False if that cannot be told. */
bool read_saves(HalfstepMachine *machine, HalfstepSymbol function, uint64_t pc, uint64_t cfa,
                uint64_t *saved_at);
