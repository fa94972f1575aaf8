/* From EL3: what the performance monitors count, at which levels, and their interrupt. */
#include "attempt.h"

enum { NS = 1, SCR = NS | 1 << 10 | 0x30, SPME = 1 << 17, HPMD = 1 << 17 };
enum { M = 1 << 26, NSH = 1 << 27, NSU = 1 << 28, NSK = 1 << 29, U = 1 << 30 };
#define P (1u << 31)
#define CYCLE_COUNTER (1u << 31)
enum { ENABLE_AND_RESET = 7, PMU_INTERRUPT = 23 };
enum { SW_INCR = 0, INST_RETIRED = 8, CPU_CYCLES = 0x11, CHAIN = 0x1e };

static uint64_t data[8] __attribute__((aligned(64)));

static void increment_at(uintptr_t pstate)
{
    WRITE("pmcr_el0", ENABLE_AND_RESET);
    attempt(1, CODE("msr pmswinc_el0, x0"), pstate);
    printf(" %lu", READ("pmevcntr0_el0"));
}

static void show_filter(const char *name, uint32_t filter)
{
    printf("%s:", name);
    WRITE("pmevtyper0_el0", SW_INCR | filter);
    increment_at(EL0);
    increment_at(EL1);
    increment_at(EL2);
    WRITE("scr_el3", SCR & ~NS);
    printf("\n");
    UNLIKE_QEMU(printf("and in Secure state:"));
    increment_at(EL0);
    increment_at(EL1);
    increment_at(EL3);
    WRITE("scr_el3", SCR);
    printf("\n");
}

#define FILTER(bits) show_filter(#bits, bits)

static void filters(void)
{
    WRITE("pmcntenset_el0", 1);
    show_filter("while SPME is 0", NSH);
    WRITE("mdcr_el3", SPME);
    FILTER(0);
    FILTER(NSH);
    FILTER(P);
    FILTER(U);
    FILTER(P | NSK);
    FILTER(U | NSU);
    FILTER(NSK | NSU);
    FILTER(M);
    FILTER(P | M);
    uint64_t mdcr = READ("mdcr_el2");
    WRITE("mdcr_el2", mdcr | HPMD);
    show_filter("with HPMD", NSH);
    WRITE("mdcr_el2", mdcr);
    WRITE("mdcr_el3", 0);
}

/* A hundred turns of 12 instructions, after 1 and before a branch to the SVC that ends every snippet. */
static void count(const char *name, unsigned event)
{
    WRITE("pmevtyper0_el0", event | P);
    WRITE("pmcr_el0", ENABLE_AND_RESET);
    attempt((uintptr_t)data,
            CODE("mov x2, #100; 1: ldr x1, [x0]; ldp q0, q1, [x0]; ld1 {v0.2d}, [x0]; str x1, [x0]\n"
                 "fadd d0, d0, d0; add v0.2d, v0.2d, v0.2d; fmla v0.4s, v0.4s, v0.4s; bl 2f; b 3f; 2: ret\n"
                 "3: subs x2, x2, #1; b.ne 1b"),
            EL0);
    UNLIKE_QEMU(printf("%s: %lu\n", name, READ("pmevcntr0_el0")));
}

static void events(void)
{
    count("INST_RETIRED", INST_RETIRED);
    count("CPU_CYCLES", CPU_CYCLES);
    count("LD_RETIRED", 0x06);
    count("ST_RETIRED", 0x07);
    count("MEM_ACCESS", 0x13);
    count("EXC_TAKEN", 0x09);
    count("PC_WRITE_RETIRED", 0x0c);
    count("BR_IMMED_RETIRED", 0x0d);
    count("BR_RETURN_RETIRED", 0x0e);
    count("BR_RETIRED", 0x21);
    count("ASE_SPEC", 0x74);
    count("VFP_SPEC", 0x75);
    UNLIKE_QEMU(printf("PMCEID: %lx %lx\n", READ("pmceid0_el0"), READ("pmceid1_el0")));
}

/* The counters count only at EL0, where the interrupt is not masked. */
static void overflow(const char *name, unsigned event, uint32_t interrupting, uintptr_t code)
{
    WRITE("pmevtyper0_el0", event | P);
    WRITE("pmevcntr0_el0", -1000u);
    WRITE("pmovsclr_el0", -1u);
    WRITE("pmintenset_el1", interrupting);
    attempt(0, code, EL0 & ~0x80);
    printf("%s: vector %lx, flags %lx, pending %x", name, outcome.vector, READ("pmovsset_el0"),
           GICD(PEND) >> PMU_INTERRUPT);
    WRITE("pmintenclr_el1", -1u);
    printf(" and then %x, after %lu turns\n", GICD(PEND) >> PMU_INTERRUPT, outcome.result);
}

static void interrupts(void)
{
    enum { BOTH_GROUPS = 3 };
    uintptr_t increments =
        CODE("mov x1, #1; 1: add x0, x0, #1; msr pmswinc_el0, x1; isb; cmp x0, #2000; b.ne 1b");
    uintptr_t spins = CODE("1: add x0, x0, #1; cmp x0, #2000; b.ne 1b");
    GICD(CTLR) = GICC(CTLR) = BOTH_GROUPS;
    GICD(ENABLE) = 1 << PMU_INTERRUPT;
    GICC(PMR) = 0xff;
    overflow("increments, unheeded", SW_INCR, 0, increments);
    overflow("increments", SW_INCR, 1, increments);
    UNLIKE_QEMU(overflow("instructions", INST_RETIRED, 1, spins));
    UNLIKE_QEMU(overflow("branches", 0x21, 1, spins));
    WRITE("pmevtyper1_el0", CHAIN | P);
    WRITE("pmevcntr1_el0", -1u);
    WRITE("pmcntenset_el0", 2);
    UNLIKE_QEMU(overflow("chained", CPU_CYCLES, 2, spins));
    WRITE("pmccfiltr_el0", P);
    WRITE("pmccntr_el0", -500u);
    WRITE("pmcntenset_el0", CYCLE_COUNTER);
    overflow("cycles, in a branch to itself", SW_INCR, CYCLE_COUNTER, CODE("b ."));
}

int main(void)
{
    install_vectors();
    WRITE("scr_el3", SCR);
    WRITE("hcr_el2", 1u << 31);
    WRITE("cptr_el2", 0x33ff);
    WRITE("cpacr_el1", 3 << 20);
    WRITE("pmuserenr_el0", 1);
    filters();
    events();
    interrupts();
    return 0;
}
