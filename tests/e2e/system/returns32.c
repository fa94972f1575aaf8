/* AArch32's exception returns, and the transfers that reach another mode's registers or stack. */
#include <string.h>

#include "attempt.h"

asm(".arch_extension virt");

uint32_t words[16];

/* Runs a snippet that is given the middle of `words`, and prints what it stored there. */
static void show_stores(const char *name, uintptr_t code, uintptr_t pstate)
{
    memset(words, 0, sizeof words);
    show(name, (uintptr_t)(words + 8), code, pstate);
    printf("memory:");
    for (unsigned i = 0; i < 16; i++)
        printf(" %lx", words[i]);
    printf("\n");
}

/* Leaves a return frame in r1 and r2 that leads to the label 1, in System mode with N set. */
#define FRAME "adr r1, 1f; mrs r2, cpsr; orr r2, r2, #0x80000000; orr r2, r2, #0x1f; orr r2, r2, r0; "
#define LANDING "; udf #0; .balign 4; 1: "
#define ON_STACK "ldr sp, =words + 32; "
/* Leaves in r0 how far the stack pointer of IRQ mode has moved. */
#define SP_MOVED "mrs r0, sp_irq; ldr r1, =words + 32; sub r0, r1"

/* Returns by `text`, once `setup` has made that instruction's operands from the address in r1. */
#define RETURN_BY(setup, text) \
    show(text, THUMB, CODE(FRAME "msr spsr_fsxc, r2; " setup "; " text LANDING), IRQ)
/* The frame lies at `offset` from the stack pointer. */
#define RETURN_FROM_STACK(offset, text)                                           \
    show(text, THUMB,                                                             \
         CODE(FRAME ON_STACK "str r1, [sp, #" #offset "]; str r2, [sp, #" #offset \
                             " + 4]; " text LANDING SP_MOVED),                    \
         IRQ)

static void return_frames(void)
{
    RETURN_BY("add lr, r1, #4", "subs pc, lr, #4");
    RETURN_BY("mov lr, r1", "eret");
    RETURN_FROM_STACK(0, "rfeia sp");
    RETURN_FROM_STACK(0, "rfeia sp!");
    RETURN_FROM_STACK(-8, "rfedb sp");
    RETURN_FROM_STACK(-8, "rfedb sp!");
#ifndef __thumb__
    RETURN_FROM_STACK(4, "rfeib sp");
    RETURN_FROM_STACK(4, "rfeib sp!");
    RETURN_FROM_STACK(-4, "rfeda sp!");
#endif
}

/* Stores LR and SPSR to the stack of Undefined mode, and gives that mode's stack pointer. */
#define SAVE_BY(text)                                                                       \
    show_stores(text,                                                                       \
                CODE("msr sp_und, r0; mov lr, #5; mov r1, #0x1d0; msr spsr_fsxc, r1; " text \
                     "; mrs r1, sp_und; sub r0, r1, r0"),                                   \
                IRQ)

static void saved_frames(void)
{
    SAVE_BY("srsia sp!, #0x1b; srsia sp, #0x1b");
    SAVE_BY("srsdb sp!, #0x1b");
#ifndef __thumb__
    SAVE_BY("srsib sp!, #0x1b");
    SAVE_BY("srsda sp!, #0x1b");
#endif
}

#ifndef __thumb__
/* From FIQ mode, which has an r8 of its own. */
#define STORE_USER_BY(text)                                                                                \
    show_stores(text,                                                                                      \
                CODE("mov r8, #8; mov sp, #13; mov lr, #14; cps #0x11; mov r8, #1; " text "; mov r0, #0"), \
                SYS)
#define LOAD_USER_BY(text) \
    show(text, (uintptr_t)(words + 8), CODE(text "; cps #0x1f; add r0, r8, sp, lsl #8"), FIQ)
/* Loads 9 into r0, with the return address after it. */
#define RETURN_BY_LOAD(offset, text)                                                                    \
    show(text, 0,                                                                                       \
         CODE(FRAME ON_STACK "msr spsr_fsxc, r2; mov r2, #9; str r2, [sp, #" #offset                    \
                             "]; str r1, [sp, #" #offset " + 4]; " text LANDING "mov r2, r0; " SP_MOVED \
                             "; add r0, r2, r0, lsl #8"),                                               \
         IRQ)

static void multiple_transfers(void)
{
    STORE_USER_BY("stmia r0, {r8, sp, lr}^");
    STORE_USER_BY("stmib r0, {r8, sp, lr}^");
    STORE_USER_BY("stmda r0, {r8, sp, lr}^");
    STORE_USER_BY("stmdb r0, {r8, sp, lr}^");
    for (unsigned i = 0; i < 16; i++)
        words[i] = 0x10 + i;
    LOAD_USER_BY("ldmia r0, {r8, sp}^");
    LOAD_USER_BY("ldmib r0, {r8, sp}^");
    LOAD_USER_BY("ldmda r0, {r8, sp}^");
    LOAD_USER_BY("ldmdb r0, {r8, sp}^");
    RETURN_BY_LOAD(0, "ldmia sp!, {r0, pc}^");
    RETURN_BY_LOAD(4, "ldmib sp!, {r0, pc}^");
    RETURN_BY_LOAD(-4, "ldmda sp!, {r0, pc}^");
    RETURN_BY_LOAD(-8, "ldmdb sp, {r0, pc}^");
}
#endif

int main(void)
{

    install_vectors();
    return_frames();
    saved_frames();
#ifndef __thumb__
    multiple_transfers();
#endif
    return 0;
}
