/* A vector table for EL1 whose every entry calls the program's on_exception(), and then returns to the PC and
 * PSTATE that the frame holds. */
#pragma once

#include "../../common/system_registers.h"

/* clang-format off */
#ifdef __aarch64__
typedef struct Frame {
    uintptr_t x[31], pc, psr;
} Frame;

asm(".pushsection .text.vectors, \"ax\"; .balign 2048; .global vectors; vectors:\n"
    ".irp slot, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
    "  .balign 128; sub sp, sp, #272; stp x0, x1, [sp]; mov x1, #\\slot; b 1f\n"
    ".endr\n"
    "1: .irp n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,30; str x\\n, [sp, #8 * \\n]; .endr\n"
    "  mrs x2, elr_el1; mrs x3, spsr_el1; stp x2, x3, [sp, #248]; mov x0, sp; bl on_exception\n"
    "  ldp x2, x3, [sp, #248]; msr elr_el1, x2; msr spsr_el1, x3\n"
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,30; ldr x\\n, [sp, #8 * \\n]; .endr\n"
    "  add sp, sp, #272; eret; .popsection");

enum { VECTOR_BYTES = 128, FIRST_SLOT_FROM_EL0 = 8 };
#else
typedef struct Frame {
    uintptr_t r[13], pc, psr;
} Frame;

uint64_t handler_stack[128];

asm(".pushsection .text.vectors, \"ax\"; .syntax unified; .arm; .balign 32; .global vectors\n"
    "vectors: b .; b 1f; b 2f; b 3f; b 4f; b .; b 6f; b .\n"
    ".macro enter slot, mode\n"
    "\\slot: .if \\mode != 0x13; ldr sp, =handler_stack + 1024; .endif\n"
    "  srsdb sp!, #\\mode; push {r0-r12}; mov r1, #\\slot; b 9f\n"
    ".endm\n"
    "enter 1, 0x1b; enter 2, 0x13; enter 3, 0x17; enter 4, 0x17; enter 6, 0x12\n"
    "9: mov r0, sp; mov r4, sp; bic sp, sp, #7; bl on_exception\n"
    "  mov sp, r4; pop {r0-r12}; rfeia sp!; .ltorg; .popsection");

enum { VECTOR_BYTES = 4, SLOT_UNDEFINED = 1, SLOT_PREFETCH_ABORT = 3 };
#endif
/* clang-format on */

/* The vectors do not save the FP registers, and FP may be disabled. Only GCC has this attribute in both
 * states. */
#ifdef __clang__
#define HANDLER __attribute__((used))
#else
#define HANDLER __attribute__((used, target("general-regs-only")))
#endif

/* `slot` is the number of the vector. */
HANDLER void on_exception(Frame *frame, unsigned slot);

static inline void install_vectors(void)
{
    extern char vectors[];
    WRITE(VBAR, vectors);
#ifndef __aarch64__
    WRITE(SCTLR, READ(SCTLR) & ~SCTLR_TE); /* which the C library's start-up code may have set */
#endif
}
