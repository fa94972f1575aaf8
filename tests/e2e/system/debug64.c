/* Breakpoints, watchpoints and software step, for a debugger at EL1. */
#include "attempt.h"

enum { SS = 1, KDE = 1 << 13, MDE = 1 << 15 };
enum { ON = 1, AT_EL1 = 2, AT_EL0 = 4, LOADS = 8, STORES = 16, LINKED = 1 << 20, CONTEXT = 1 << 21 };
#define BYTES(mask) ((mask) << 5)
enum { DEBUGGED_EL1 = EL1 & ~0x200, STEPPED = 1 << 21, USER_A32 = 0x1d0, USER_T32 = 0x1f0 };

static uint64_t data[32] __attribute__((aligned(256)));

static void break_at(const char *name, uintptr_t code, int offset, uint32_t control, uintptr_t pstate)
{
    WRITE("dbgbvr1_el1", code + offset);
    WRITE("dbgbcr1_el1", control);
    show(name, 0, code, pstate);
    WRITE("dbgbcr1_el1", 0);
}

static void breakpoints(void)
{
    uintptr_t code = CODE("add x0, x0, #1; add x0, x0, #2");
    uint32_t everywhere = ON | AT_EL0 | AT_EL1 | BYTES(15);
    break_at("while MDE is 0", code, 4, everywhere, EL0);
    WRITE("mdscr_el1", MDE);
    UNLIKE_QEMU(break_at("under the OS lock", code, 4, everywhere, EL0));
    WRITE("oslar_el1", 0);
    break_at("at EL0", code, 4, everywhere, EL0);
    break_at("only for EL1", code, 4, everywhere & ~AT_EL0, EL0);
    break_at("while KDE is 0", code, 4, everywhere, DEBUGGED_EL1);
    WRITE("mdscr_el1", MDE | KDE);
    break_at("at EL1", code, 0, everywhere, DEBUGGED_EL1);
    break_at("masked", code, 4, everywhere, EL1);
    break_at("unmasked on the way", CODE("nop; msr daifclr, #8; nop; nop"), 8, everywhere, EL1);
    break_at("in a loop that has run", CODE("mov x1, #300; 1: subs x1, x1, #1; b.ne 1b; nop"), 12, everywhere,
             EL0);
    break_at("on an undefined instruction", CODE("udf #0"), 0, everywhere, EL0);
    break_at("on an illegal state", code, 0, everywhere, EL0 | 1 << 20);
    WRITE("osdlr_el1", 1);
    break_at("under the double lock", code, 4, everywhere, EL0);
    WRITE("osdlr_el1", 0);

    uintptr_t thumb = CODE(".hword 0xbf00, 0xbf00, 0xbf00, 0xdf00"); /* three NOPs and an SVC */
    break_at("T32, first halfword", thumb, 4, ON | AT_EL0 | BYTES(3), USER_T32);
    break_at("T32, second halfword", thumb, 0, ON | AT_EL0 | BYTES(12), USER_T32);
    break_at("A32, on a failed condition", CODE(".word 0x01a00000, 0xef000000"), 0, everywhere, USER_A32);

    WRITE("dbgbvr5_el1", 77);
    WRITE("dbgbcr5_el1", everywhere | CONTEXT | LINKED);
    break_at("in another context", code, 4, everywhere | LINKED | 5 << 16, EL0);
    WRITE("contextidr_el1", 77);
    break_at("in its context", code, 4, everywhere | LINKED | 5 << 16, EL0);
    break_at("linked to nothing", code, 4, everywhere | LINKED | 4 << 16, EL0);
    WRITE("dbgbcr5_el1", ON | AT_EL0 | BYTES(15) | CONTEXT);
    UNLIKE_QEMU(show("anywhere in a context", 0, code, EL0));
    WRITE("dbgbcr5_el1", 0);
}

#define WATCH(offset, control, pstate, text) \
    watch(#offset ", " #control ", " #pstate " " text, offset, control, CODE(text), pstate)

static void watch(const char *name, int offset, uint32_t control, uintptr_t code, uintptr_t pstate)
{
    WRITE("dbgwvr3_el1", (uintptr_t)data + offset);
    WRITE("dbgwcr3_el1", ON | control);
    attempt((uintptr_t)data, code, pstate);
    WRITE("dbgwcr3_el1", 0);
    outcome.address -= outcome.address ? (uintptr_t)data - 0x1000 : 0;
    outcome.result -= (uintptr_t)data;
    report(name, code);
}

static void watchpoints(void)
{
    enum { ANY = AT_EL0 | AT_EL1 | LOADS | STORES, WHOLE = ANY | BYTES(0xff) };
    WATCH(8, WHOLE, EL0, "ldr x1, [x0]; ldr x1, [x0, #16]; ldr x1, [x0, #8]");
    WATCH(8, WHOLE, DEBUGGED_EL1, "strb w0, [x0, #15]");
    printf("nothing was stored: %lx\n", data[1]);
    WATCH(8, WHOLE, EL1, "ldr x1, [x0, #8]");
    WATCH(8, WHOLE & ~LOADS, EL0, "ldr x1, [x0, #8]; str x1, [x0, #8]");
    WATCH(8, WHOLE & ~STORES, EL0, "str xzr, [x0, #8]; ldr x1, [x0, #8]");
    WATCH(8, ANY | BYTES(0x30), EL0, "ldr w1, [x0, #8]; ldrh w1, [x0, #14]; ldr x1, [x0, #8]");
    WATCH(12, ANY | BYTES(2), EL0, "ldrb w1, [x0, #9]; ldrb w1, [x0, #13]");
    WATCH(8, WHOLE, EL0, "ldp x1, x2, [x0]");
    WATCH(40, WHOLE, EL0, "ld1 {v0.2d-v3.2d}, [x0]");
    WATCH(64, WHOLE | 6 << 24, EL0, "ldr x1, [x0, #56]; ldr x1, [x0, #128]; ldr x1, [x0, #120]");
    WATCH(0, WHOLE & ~AT_EL1, DEBUGGED_EL1, "ldr x1, [x0]; ldtr x1, [x0]");
    WATCH(0, WHOLE & ~LOADS, EL0, "stadd xzr, [x0]");
    WATCH(0, WHOLE, EL0, "prfm pldl1keep, [x0]");
    WATCH(0, WHOLE, DEBUGGED_EL1, "dc civac, x0; dc zva, x0");
    UNLIKE_QEMU(WATCH(0, WHOLE, DEBUGGED_EL1, "dc ivac, x0"));
    WATCH(0, WHOLE | LINKED | 5 << 16, EL0, "ldr x1, [x0]");
    WRITE("tcr_el1", 1ul << 37);
    UNLIKE_QEMU(WATCH(0, WHOLE, EL0, "orr x1, x0, #1 << 60; ldr x1, [x1]"));
    WRITE("tcr_el1", 0);
}

static void steps(void)
{
    WRITE("mdscr_el1", SS);
    SHOW(EL0 | STEPPED, "nop; nop", 0);
    SHOW(EL0, "nop; nop", 0);
    SHOW(EL0 | STEPPED, "b 1f; nop; 1: nop", 0);
    SHOW(EL0 | STEPPED, "b .", 0);
    SHOW(EL0 | STEPPED, "ldxr x0, [x0]", data);
    SHOW(EL0 | STEPPED, "svc #1", 0);
    SHOW(EL0 | STEPPED, "udf #1", 0);
    SHOW(EL0 | STEPPED, "brk #1", 0);
    SHOW(EL0 | STEPPED, "adr x0, . + 6; br x0", 0);
    SHOW(USER_T32 | STEPPED, ".hword 0xbf08, 0xbf00", 0);
    SHOW(DEBUGGED_EL1 | STEPPED, "nop", 0);
    show("before a misaligned PC", 0, CODE("nop") + 2, EL0);
    WRITE("mdscr_el1", SS | KDE);
    SHOW(DEBUGGED_EL1 | STEPPED, "nop; nop", 0);
    UNLIKE_QEMU(SHOW(DEBUGGED_EL1 | STEPPED, "msr daifset, #8; nop", 0));
    SHOW(EL1 | STEPPED, "nop; msr daifclr, #8; nop", 0);
    WRITE("mdscr_el1", 0);
    SHOW(EL0 | STEPPED, "nop", 0);
}

static void registers(void)
{
    printf("breakpoints and watchpoints: %lx\n", READ("id_aa64dfr0_el1") & 0xf0f0f000);
    SHOW(EL1, "mrs x0, dbgbvr6_el1", 0);
    SHOW(EL1, "msr dbgwvr4_el1, x0", 0);
    SHOW(EL1, "mrs x0, dlr_el0", 0);
    SHOW(EL0, "mrs x0, mdccsr_el0", 0);
    UNLIKE_QEMU(WITH("mdscr_el1", 1 << 12, EL0, "mrs x0, mdccsr_el0"));
    UNLIKE_QEMU(SHOW(
        EL1, "msr dbgclaimset_el1, x0; mov x0, #1; msr dbgclaimclr_el1, x0; mrs x0, dbgclaimclr_el1", 0x105));
    UNLIKE_QEMU(
        SHOW(EL1, "msr dbgdtrtx_el0, x0; mrs x0, osdtrtx_el1; mrs x1, mdccsr_el0; orr x0, x0, x1", 'a'));
}

int main(void)
{
    install_vectors();
    breakpoints();
    watchpoints();
    steps();
    registers();
    return 0;
}
