/* TRY runs one instruction in line, prints the exception that it takes, and carries on after it. */
#pragma once

#include <stdio.h>

#include "vectors.h"

/* The addresses of the instruction under test and of the one after it. */
static uintptr_t site[2];
/* Fault addresses are printed relative to this, so that the output does not depend on the linker. */
static uintptr_t origin;

static volatile struct {
    unsigned taken, slot;
    uintptr_t link, saved_psr, handler_psr, syndrome, address;
} seen;

static inline void show_link(const char *name)
{
    if (seen.link - site[0] < 32)
        printf(" %s insn+%lu", name, (unsigned long)(seen.link - site[0]));
    else
        printf(" %s %lx", name, (unsigned long)(seen.link - origin));
}

#ifdef __aarch64__
HANDLER void on_exception(Frame *frame, unsigned slot)
{
    enum { EL1_MASKED = 0x3c5 };
    seen.taken++, seen.slot = slot, seen.link = frame->pc, seen.saved_psr = frame->psr;
    seen.syndrome = READ("esr_el1"), seen.address = READ("far_el1"), seen.handler_psr = READ("daif");
    frame->pc = site[1];
    if (slot >= FIRST_SLOT_FROM_EL0)
        frame->psr = EL1_MASKED;
}

static inline void show_exception(void)
{
    enum { FIRST_ABORT_CLASS = 0x20, LAST_ABORT_CLASS = 0x25 };
    unsigned class = seen.syndrome >> 26;
    printf("vector %03x esr %08lx spsr %08lx", seen.slot * VECTOR_BYTES, seen.syndrome,
           seen.saved_psr & 0xf03003df);
    show_link("elr");
    if (class >= FIRST_ABORT_CLASS && class <= LAST_ABORT_CLASS)
        printf(" far %lx", seen.address - origin);
}

#define TRY_PROLOGUE \
    "adr x2, 1f; adr x3, 2f; stp x2, x3, [%1]; mov x0, %2; mov x2, #0xa0000000; msr nzcv, x2\n"
#define TRY_EPILOGUE "\nmov %0, x0"
#define TRY_CLOBBERS "x0", "x1", "x2", "x3", "x30", "v0", "v1", "v2", "v3", "cc", "memory"
#else
HANDLER void on_exception(Frame *frame, unsigned slot)
{
#ifdef __thumb__
    enum { SUPERVISOR_MASKED = 0x1f3 };
#else
    enum { SUPERVISOR_MASKED = 0x1d3 };
#endif
    asm volatile("mrs %0, cpsr" : "=r"(seen.handler_psr));
    seen.taken++, seen.slot = slot, seen.link = frame->pc, seen.saved_psr = frame->psr;
    seen.syndrome = slot == SLOT_PREFETCH_ABORT ? READ(IFSR) : READ(DFSR);
    seen.address = slot == SLOT_PREFETCH_ABORT ? READ(IFAR) : READ(DFAR);
    frame->pc = site[1];
    frame->psr = (frame->psr & 0xf8000000) | SUPERVISOR_MASKED;
}

static inline void show_exception(void)
{
    enum { LONG_FORMAT = 0x200, DEBUG_EVENT = 2 };
    /* Only WnR, LPAE and the status. */
    unsigned fsr = seen.syndrome & (seen.syndrome & LONG_FORMAT ? 0xa3f : 0xc0f);
    printf("vector %02x cpsr %03x spsr %08x", seen.slot * VECTOR_BYTES, seen.handler_psr & 0x1df,
           seen.saved_psr & 0xfe00ffff);
    show_link("lr");
    if (seen.slot >= SLOT_PREFETCH_ABORT)
        printf(" fsr %03x", fsr);
    if (seen.slot >= SLOT_PREFETCH_ABORT && fsr != DEBUG_EVENT)
        printf(" far %x", seen.address - origin);
}

#define TRY_PROLOGUE                                                          \
    ".syntax unified; adr r2, 1f; adr r3, 2f; stm %1, {r2, r3}; mov r0, %2\n" \
    "mov r2, #0xa0000000; msr APSR_nzcvq, r2\n"
#define TRY_EPILOGUE "\nmov %0, r0"
#define TRY_CLOBBERS "r0", "r1", "r2", "r3", "lr", "d0", "d1", "d2", "d3", "cc", "memory"
#endif

static inline void show_outcome(const char *name)
{
    printf("%s: ", name);
    if (seen.taken)
        show_exception();
    else
        printf("no exception");
    printf("\n");
}

/* Runs `before`, `insn` and `after` with `argument` in register 0 and N and C set. Its value is what they
 * leave in register 0. */
#define TRY(name, before, insn, after, argument)                                 \
    ({                                                                           \
        uintptr_t result_;                                                       \
        seen.taken = 0;                                                          \
        asm volatile(TRY_PROLOGUE before "\n1: " insn "\n2: " after TRY_EPILOGUE \
                     : "=r"(result_)                                             \
                     : "r"(site), "r"((uintptr_t)(argument))                     \
                     : TRY_CLOBBERS);                                            \
        show_outcome(name);                                                      \
        result_;                                                                 \
    })

/* Each of these tries one access to a virtual address. */
#ifdef __aarch64__
#define LOAD(name, address) TRY("load " name, "", "ldr w0, [x0]", "", address)
#define STORE(name, address) TRY("store " name, "mov w1, #0x55", "str w1, [x0]", "", address)
#define JUMP(name, address) TRY("jump " name, "", "blr x0", "", address)
#else
#define LOAD(name, address) TRY("load " name, "", "ldr r0, [r0]", "", address)
#define STORE(name, address) TRY("store " name, "mov r1, #0x55", "str r1, [r0]", "", address)
#define JUMP(name, address) TRY("jump " name, "", "blx r0", "", address)
#endif
