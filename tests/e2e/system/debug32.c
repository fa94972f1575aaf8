/* Breakpoints, watchpoints and vector catch, for a debugger in AArch32. */
#include "attempt.h"

#define READ_DEBUG(name)                                     \
    ({                                                       \
        uint32_t read_;                                      \
        asm volatile("mrc p14, 0, %0, " name : "=r"(read_)); \
        read_;                                               \
    })
#define WRITE_DEBUG(name, value) asm volatile("mcr p14, 0, %0, " name "; isb" : : "r"(value) : "memory")
#define DBGDIDR "c0, c0, 0"
#define DBGDSCR_INT "c0, c1, 0"
#define DBGDSCR_EXT "c0, c2, 2"
#define DBGBVR2 "c0, c2, 4"
#define DBGBCR2 "c0, c2, 5"
#define DBGWVR1 "c0, c1, 6"
#define DBGWCR1 "c0, c1, 7"
#define DBGVCR "c0, c7, 0"
#define DBGOSLAR "c1, c0, 4"

enum { UDCCDIS = 1 << 12, MDBGEN = 1 << 15 };
enum { ON = 1, AT_PL1 = 2, AT_PL0 = 4, LOADS = 8, STORES = 16, WORD = 15 << 5, MISMATCH = 1 << 22 };

static uint32_t data[4] __attribute__((aligned(8)));

/* After a debug exception, IFAR and DFSR's domain are UNKNOWN. */
static void report_with_method(const char *name, uintptr_t code)
{
    outcome.syndrome &= ~0xf0;
    outcome.address = outcome.vector == 0x10 ? outcome.address - (uintptr_t)data : 0;
    printf("MOE %lx, ", (long)READ_DEBUG(DBGDSCR_EXT) >> 2 & 15);
    report(name, code);
    WRITE_DEBUG(DBGDSCR_EXT, MDBGEN);
}

static void break_at(const char *name, int offset, uint32_t control, uintptr_t pstate)
{
    uintptr_t code = CODE("movw r0, #1; movt r0, #2");
    WRITE_DEBUG(DBGBVR2, code + offset);
    WRITE_DEBUG(DBGBCR2, ON | WORD | control);
    attempt(0, code, pstate);
    WRITE_DEBUG(DBGBCR2, 0);
    report_with_method(name, code);
}

static void watch(const char *name, uint32_t control, uintptr_t code, uintptr_t pstate)
{
    WRITE_DEBUG(DBGWVR1, &data[1]);
    WRITE_DEBUG(DBGWCR1, ON | WORD | control);
    attempt((uintptr_t)data, code, pstate);
    WRITE_DEBUG(DBGWCR1, 0);
    outcome.result -= (uintptr_t)data;
    report_with_method(name, code);
}

#define WATCH(control, pstate, text) watch(#control ", " #pstate " " text, control, CODE(text), pstate)

int main(void)
{
    install_vectors();
    printf("breakpoints and watchpoints: %lx\n", (long)READ_DEBUG(DBGDIDR) >> 20);
    WRITE_DEBUG(DBGDSCR_EXT, MDBGEN);
    printf("MDBGen: %lx\n", (long)READ_DEBUG(DBGDSCR_INT) & MDBGEN);
    UNLIKE_QEMU(break_at("under the OS lock", 4, AT_PL0, USR));
    WRITE_DEBUG(DBGOSLAR, 0);
    break_at("in User mode", 4, AT_PL0, USR);
    break_at("only for PL0", 4, AT_PL0, SVC);
    break_at("in IRQ mode", 0, AT_PL1, IRQ);
    UNLIKE_QEMU(break_at("with no level, in Supervisor mode", 4, 0, SVC));
    break_at("with no level, in IRQ mode", 4, 0, IRQ);
    UNLIKE_QEMU(break_at("stepping by mismatch", 0, AT_PL0 | MISMATCH, USR));

    WATCH(AT_PL0 | LOADS, USR, "ldr r1, [r0]; ldr r1, [r0, #4]");
    UNLIKE_QEMU(WATCH(AT_PL1 | STORES, SVC, "ldr r1, [r0, #4]; strb r1, [r0, #7]"));
    WATCH(AT_PL1 | LOADS, SVC, "ldm r0, {r1-r3}");
    WATCH(AT_PL1 | LOADS, USR, "ldr r1, [r0, #4]");
    WATCH(AT_PL0 | LOADS, SVC, "ldr r1, [r0, #4]; add r2, r0, #4; ldrt r1, [r2]");

    uintptr_t code = CODE("bkpt #0");
    attempt(0, code, USR);
    report_with_method("BKPT", code);
    code = CODE("udf #0");
    WRITE_DEBUG(DBGVCR, 1 << 1);
    attempt(0, code, USR);
    WRITE_DEBUG(DBGVCR, 0);
    UNLIKE_QEMU(report_with_method("catching the Undefined vector", READ(VBAR)));

    UNLIKE_QEMU(SHOW(USR, "mrc p14, 0, r0, c0, c1, 0; and r0, r0, #0x1000", 0));
    WRITE_DEBUG(DBGDSCR_EXT, UDCCDIS);
    SHOW(USR, "mrc p14, 0, r0, c0, c1, 0", 0);
    SHOW(SVC, "mrc p14, 0, r0, c1, c0, 0; mrc p14, 0, r0, c2, c0, 0; mrrc p14, 0, r0, r1, c1", 1);
    SHOW(SVC, "mrc p14, 0, r0, c0, c2, 0; mrc p14, 7, r0, c1, c0, 0; mrc p14, 7, r0, c2, c0, 0", 1);
    return 0;
}
