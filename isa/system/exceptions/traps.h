/* The controls by which one exception level denies something to those below it. */
#pragma once

#include "decoder/features.h"
#include "isa/system/exceptions/exceptions.h"

typedef struct Trap {
    const char *why; /* the control that denies it, or null if it is allowed */
    uint8_t el;      /* the level that is trapped to, or 0 if the instruction is just undefined */
} Trap;

/* FPEXC.EN does not guard FPEXC itself or the FP identification registers, and a few controls guard only
 * Advanced SIMD. */
typedef enum FpUse { FP_USE_REGISTER, FP_USE_INSTRUCTION, FP_USE_SIMD } FpUse;

Trap fp_trap(const Cpu *cpu, FpUse use);
Trap access_trap(const Cpu *cpu, AccessCheck check, bool is_write);
/* HSTR and HCR.TIDCP, which trap whole ranges of encodings. */
Trap encoding_trap(const Cpu *cpu, uint32_t encoding);
/* The cause reads "WHAT is disabled: WHY". */
_Noreturn void raise_trap(Cpu *cpu, Trap trap, ExceptionClass class, uint32_t syndrome, const char *what);
void check_fp_access(Cpu *cpu, FpUse use);
/* The COND field of a trapped instruction's syndrome, which always says that it passed. */
enum { SYNDROME_ALWAYS = 0x1e00000 };
