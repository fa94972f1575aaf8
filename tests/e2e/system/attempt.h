/* Runs a snippet of assembly in a chosen mode, and reports the exception that ends it. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "../common/gic.h"
#include "../common/system_registers.h"

/* These two labels tell tests/differential/snippets.c which instructions are the ones under test. */
asm(".pushsection .text.snippets, \"ax\"; snippets_start: .subsection 1; snippets_end: .popsection");

/* clang-format off */
#ifdef __aarch64__
#define CODE(text) ({ uintptr_t code_; \
    asm(".pushsection .text.snippets, \"ax\"; 9: " text "; b finished; .popsection\n" \
        "adrp %0, 9b; add %0, %0, :lo12:9b" : "=r"(code_)); code_; })
enum { EL0 = 0x3c0, EL1 = 0x3c5, EL2 = 0x3c9, EL3 = 0x3cd };
#else
#define CODE(text) ({ uintptr_t code_; \
    asm(".pushsection .text.snippets, \"ax\"; .balign 4; 9: " text "; ldr pc, =finished; .ltorg; .popsection\n" \
        "movw %0, #:lower16:9b; movt %0, #:upper16:9b" : "=r"(code_)); code_; })
#ifdef __thumb__
enum { THUMB = 0x20 };
#else
enum { THUMB = 0 };
#endif
enum { USR = 0x1d0 | THUMB, FIQ, IRQ, SVC, MON = USR + 6, ABT, HYP = USR + 10, UND, SYS = USR + 15 };
#endif
/* clang-format on */

/* Filled in by vectors.S. In AArch32, `level` is the handler's CPSR and `syndrome` the DFSR, IFSR or HSR. */
extern struct Outcome {
    uintptr_t level, vector, syndrome, address, link, saved, result;
} outcome;

extern char finished[];

void install_vectors(void);
/* The snippet finds `argument` in its first register, and leaves its result there. */
void attempt(uintptr_t argument, uintptr_t code, uintptr_t pstate);

/* With interrupts masked, it is never taken, but it ends any WFI at once. */
static inline void make_an_interrupt_pending(void)
{
    enum { TO_THIS_CPU = 2 << 24 };
    GICD(CTLR) = GICC(CTLR) = GICD(ENABLE) = 1;
    GICC(PMR) = 0xff;
    GICD(SGIR) = TO_THIS_CPU;
}

static inline int has_finished(void)
{
    return outcome.link == (uintptr_t)finished + 4;
}

static inline void report(const char *name, uintptr_t code)
{
    if (has_finished()) {
        printf("%s: gives %lx in %lx\n", name, (long)outcome.result, (long)outcome.saved);
        return;
    }
    printf("%s: level %lx vector %lx syndrome %lx address %lx link %+ld saved %lx\n", name,
           (long)outcome.level, (long)outcome.vector, (long)outcome.syndrome, (long)outcome.address,
           (long)(outcome.link - code), (long)outcome.saved);
}

static inline void show(const char *name, uintptr_t argument, uintptr_t code, uintptr_t pstate)
{
    attempt(argument, code, pstate);
    report(name, code);
}

#define SHOW(pstate, text, argument) show(#pstate " " #text, (uintptr_t)(argument), CODE(text), pstate)

#ifdef __aarch64__
/* Shows a snippet while a control register has some bits flipped. */
#define WITH(name, bits, pstate, text)                        \
    do {                                                      \
        uintptr_t code = CODE(text);                          \
        WRITE(name, READ(name) ^ (bits));                     \
        attempt(0, code, pstate);                             \
        WRITE(name, READ(name) ^ (bits));                     \
        report(name " ^ " #bits ", " #pstate " " text, code); \
    } while (0)
#endif

/* Marks a line that QEMU 7.2 gets wrong, or for which it makes another choice that the architecture allows.
 */
#define UNLIKE_QEMU(statement) (fputs("* ", stdout), ({ statement; }))
