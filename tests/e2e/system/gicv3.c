/* Seeded random use of a GICv3 from each exception level and Security state, and then its traps. */
#pragma GCC target("general-regs-only")
#include "attempt.h"

#define GICR(offset) (*(volatile uint32_t *)(0x080a0000 + (offset)))

/* clang-format off */
#ifdef __aarch64__
#define ICC(op1, crn, crm, op2) "S3_" #op1 "_C" #crn "_C" #crm "_" #op2
#define SEND(op1, op2, value) WRITE(ICC(0, 12, 11, op2), value)
#define SCR_NAME "scr_el3"
#define PFR "id_aa64pfr0_el1"
#define CALL_ARGUMENT "ldr x1, =low_stack + 1024; mov sp, x1; blr x0; mov x0, #0; b finished; .ltorg"
enum { SCR = 0x530, TOP = EL3, KERNEL = EL1, HYPERVISOR = EL2, GIC_FIELD = 24, EL3_FIELD = 12 };
#else
#define ICC(op1, crn, crm, op2) #op1 ", %0, c" #crn ", c" #crm ", " #op2
#define SEND(op1, op2, value) WRITE64(#op1 ", %Q0, %R0, c12", value)
#define SCR_NAME "0, %0, c1, c1, 0"
#define PFR "0, %0, c0, c1, 1"
#define CALL_ARGUMENT "ldr r1, =low_stack + 1024; mov sp, r1; blx r0; mov r0, #0"
enum { SCR = 0x130, TOP = MON, KERNEL = SVC, HYPERVISOR = HYP, GIC_FIELD = 28, EL3_FIELD = 4 };
#endif
/* clang-format on */

#define ICC_PMR ICC(0, 4, 6, 0)
#define ICC_RPR ICC(0, 12, 11, 3)
#define ICC_CTLR ICC(0, 12, 12, 4)
#define ICC_IGRPEN1 ICC(0, 12, 12, 7)

#ifndef SESSIONS
#define SESSIONS 60
#endif

enum { NS = 1, TAKES_IRQ = 2, TAKES_FIQ = 4 };
enum {
    WAKER = 0x14,
    INACTIVE = 0x380,
    PRIORITIES = 0x400,
    CONFIG = 0xc00,
    MODIFIER = 0xd00,
    ROUTER = 0x6000
};

_Alignas(16) char low_stack[1024];
static uint32_t seed = 1, digest, taken, has_el3, is_monitor;

static uint32_t random_bits(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 16 | seed << 16;
}

static uint32_t note(uint32_t value)
{
    digest = (digest ^ value) * 16777619 + (digest >> 27);
    return value;
}

/* The register of SGIs 0 to 3, or of SPIs 32 to 35. */
static volatile uint32_t *either(uintptr_t offset, uintptr_t bits_each)
{
    return random_bits() & 1 ? &GICD(offset + 4 * bits_each) : &GICR(0x10000 + offset);
}

static void configure(void)
{
    uint32_t value = random_bits();
    switch (random_bits() % 16) {
    case 0: *either(GROUP, 1) = value & 15; break;
    case 1: *either(MODIFIER, 1) = value & 15; break;
    case 2: *either(value & 48 ? ENABLE : DISABLE, 1) = value & 15; break;
    case 3: *either(value & 48 ? PEND : UNPEND, 1) = value & 15; break;
    case 4: *either(PRIORITIES, 8) = value; break;
    case 5: GICD(CTLR) = (value | value >> 3 | value >> 6) & 7; break;
    case 6: GICD(ROUTER + 8 * (32 + (uintptr_t)value % 4)) = value & 48 ? 0 : 1; break;
    case 7: WRITE(ICC_PMR, (value | value >> 8 | value >> 16) & 0xff); break;
    case 8: WRITE(ICC(0, 12, 8, 3), value & 7); break;
    case 9: WRITE(ICC(0, 12, 12, 3), value & 7); break;
    case 10: WRITE(ICC(0, 12, 12, 6), value % 8 != 0); break;
    case 11: WRITE(ICC_IGRPEN1, value % 8 != 0); break;
    case 12: SEND(0, 5, (value & 0x3000002) | 1); break;
    case 13: SEND(1, 6, value & 0x3000001); break;
    case 14: SEND(2, 7, value & 0x3000001); break;
    default: GICD(CONFIG + 8) = value & 0xaa; break;
    }
}

static void look(void)
{
    static const uint16_t bitmaps[] = {GROUP, ENABLE, PEND, ACTIVE, MODIFIER};
    note(*either(bitmaps[random_bits() % 5], 1));
    note(*either(PRIORITIES, 8));
    note(*either(CONFIG, 2));
    note(GICD(CTLR));
    note(READ(ISR));
    note(READ(ICC_PMR));
    note(READ(ICC_RPR));
    note(READ(ICC_CTLR));
    note(READ(ICC(0, 12, 8, 2)));
    note(READ(ICC(0, 12, 12, 2)));
    note(READ(ICC(0, 12, 8, 3)));
    note(READ(ICC(0, 12, 12, 3)));
    note(READ(ICC(0, 12, 8, 4)));
    note(READ(ICC(0, 12, 9, 0)));
}

/* Takes interrupts, and others that preempt them. */
static void handle(unsigned depth)
{
    for (int i = 0; i < 3; i++)
        configure();
    look();
    for (int group = 0; group < 2 && depth < 3; group++) {
        uint32_t id = note(group ? READ(ICC(0, 12, 12, 0)) : READ(ICC(0, 12, 8, 0)));
        if (id >= 1020)
            continue;
        taken++;
        handle(depth + 1);
        if (group)
            WRITE(ICC(0, 12, 12, 1), id);
        else
            WRITE(ICC(0, 12, 8, 1), id);
        look();
        WRITE(ICC(0, 12, 11, 1), id);
    }
}

static void session(void)
{
    WRITE(ICC_CTLR, random_bits() & 3);
    if (is_monitor) {
        WRITE(ICC(6, 12, 12, 4), random_bits() & 0x1f);
        note(READ(ICC(6, 12, 12, 7)));
        WRITE(ICC(6, 12, 12, 7), random_bits() % 4 | random_bits() % 4);
    }
    for (int i = 0; i < 6; i++)
        handle(0);
}

static void use_priorities(void)
{
    note(READ(ICC_PMR));
    WRITE(ICC_PMR, 0x60);
    note(READ(ICC_PMR));
    note(READ(ICC_RPR));
}

static void use_group_0(void)
{
    note(READ(ICC(0, 12, 8, 2)));
}

static void use_group_1(void)
{
    WRITE(ICC_IGRPEN1, 1);
}

static void send(void)
{
    SEND(0, 5, 0);
}

#ifdef __aarch64__
static void call_in(unsigned scr, unsigned pstate, void (*function)(void))
{
    if (has_el3)
        WRITE(SCR_NAME, SCR | scr);
    is_monitor = pstate == TOP;
    attempt((uintptr_t)function, CODE(CALL_ARGUMENT), pstate);
    if (has_el3)
        WRITE(SCR_NAME, SCR);
}
#else
/* Only Monitor mode can go on after it has set SCR.NS. */
static void call_in(unsigned scr, unsigned pstate, void (*function)(void))
{
    uintptr_t entry[] = {(uintptr_t)function, SCR | scr, pstate};
    is_monitor = pstate == TOP;
    if (!has_el3)
        return attempt((uintptr_t)function, CODE(CALL_ARGUMENT), pstate);
    attempt(
        (uintptr_t)entry,
        CODE("ldm r0, {r0-r2}; mcr p15, 0, r1, c1, c1, 0; isb; msr spsr_fsxc, r2; adr lr, 1f; movs pc, lr\n"
             "1: " CALL_ARGUMENT),
        MON);
    WRITE(SCR_NAME, SCR);
}
#endif

static void try_routed(unsigned scr, unsigned pstate, void (*function)(void))
{
    digest = 0;
    call_in(scr, pstate, function);
    printf("SCR %x: %x, PMR %x", scr, (unsigned)digest, (unsigned)READ(ICC_PMR));
#ifdef __aarch64__
    if (!has_finished()) /* but for the register that the compiler chose */
        printf(", trapped to %lu with %lx", outcome.level, outcome.syndrome & ~0x3e0);
#endif
    puts(has_finished() ? "" : ", unfinished");
}

static void try_routing(void)
{
    GICD(CTLR) = 0;
    for (unsigned mask = 0x40; mask <= 0xc0; mask += 0x80) {
        WRITE(ICC_PMR, mask);
        try_routed(NS | TAKES_FIQ, KERNEL, use_priorities);
    }
    for (unsigned scr = NS; scr <= (NS | TAKES_IRQ | TAKES_FIQ); scr += TAKES_IRQ) {
        try_routed(scr, KERNEL, use_group_0);
        try_routed(scr, KERNEL, use_group_1);
        try_routed(scr, KERNEL, use_priorities);
        try_routed(scr, KERNEL, send);
    }
}

static void take_timer_interrupt(void)
{
    GICD(ENABLE + 0x84) = GICR(0x10000 + DISABLE) = ~0u;
    GICR(0x10000 + GROUP) = GICR(0x10000 + ENABLE) = 1 << 27;
    GICD(CTLR) = 2;
    WRITE(ICC_PMR, 0xff);
    WRITE(ICC_IGRPEN1, 1);
    WRITE(CNTV_TVAL, 20000);
    WRITE(CNTV_CTL, 1);
    attempt(0, CODE("1: wfi; b 1b"), KERNEL & ~0xc0);
    printf("vector %x, interrupt %u\n", (unsigned)outcome.vector, (unsigned)READ(ICC(0, 12, 12, 0)));
}

int main(void)
{
    static const uint16_t states[][2] = {{0, KERNEL}, {NS, KERNEL}, {0, TOP}, {NS, HYPERVISOR}, {NS, TOP}};
    install_vectors();
    has_el3 = READ(PFR) >> EL3_FIELD & 15;
#ifdef __aarch64__
    if (has_el3)
        WRITE("hcr_el2", 1u << 31);
#endif
    printf("GIC %u, SRE %x, control %x, identity %x %x %x, last %x, waker %x",
           (unsigned)(READ(PFR) >> GIC_FIELD & 15), (unsigned)READ(ICC(0, 12, 12, 5)), (unsigned)GICD(CTLR),
           (unsigned)GICD(8), (unsigned)GICD(0xffe8), (unsigned)GICR(0xffe0), (unsigned)GICR(8) & 0x10,
           (unsigned)GICR(WAKER));
    GICR(WAKER) = 0;
    printf(" %x\n", (unsigned)GICR(WAKER));
    for (unsigned i = 0; i < SESSIONS; i++) {
        const uint16_t *state = states[has_el3 ? i % 5 : 0];
        digest = taken = 0;
        call_in(state[0], state[1], session);
        printf("NS %u, mode %x: took %u, %08x%s\n", state[0], state[1] & 0x1f, (unsigned)taken,
               (unsigned)digest, has_finished() ? "" : ", unfinished");
        GICD(INACTIVE + 4) = GICR(0x10000 + INACTIVE) = 15;
    }
    if (has_el3)
        try_routing();
    else
        take_timer_interrupt();
    return 0;
}
