/* The GIC, the timers, the UART's interrupt and PSCI. */
#include "attempt.h"

#define UART(offset) (*(volatile uint32_t *)(0x09000000 + (offset)))

#ifdef __aarch64__
#define CNTP_TVAL "cntp_tval_el0"
#define CNTP_CTL "cntp_ctl_el0"
#define UNMASK "msr daifclr, #3; isb; udf #0"
#define PSCI "mov x1, #0; mov x2, #0; hvc #0; sxtw x0, w0"
enum { OPEN = EL1 & ~0xc0 };
#else
#define CNTP_TVAL "0, %0, c14, c2, 0"
#define CNTP_CTL "0, %0, c14, c2, 1"
#define UNMASK "cpsie if; isb; udf #0"
#define PSCI ".arch_extension virt; mov r1, #0; mov r2, #0; hvc #0"
enum { OPEN = SVC & ~0xc0 };
#endif

static void state(const char *name)
{
    printf("%s: ISR %x highest %u running %x pending %x %x active %x %x\n", name, (unsigned)READ(ISR),
           (unsigned)GICC(HPPIR), (unsigned)GICC(RPR), (unsigned)GICD(PEND), (unsigned)GICD(PEND + 4),
           (unsigned)GICD(ACTIVE), (unsigned)GICD(ACTIVE + 4));
}

static unsigned acknowledge(void)
{
    unsigned id = GICC(IAR);
    printf("acknowledged %u\n", id);
    return id;
}

static void take(const char *name, uintptr_t code)
{
    attempt(0, code, OPEN);
    printf("%s: vector %x saved %x\n", name, (unsigned)outcome.vector, (unsigned)outcome.saved);
}

static void priorities(void)
{
    PRIORITY(40) = 0x80, PRIORITY(41) = 0x40, PRIORITY(42) = 0x48, PRIORITY(43) = 0xf0;
    GICD(ENABLE + 4) = 0xf00;
    GICD(PEND + 4) = 0x800;
    state("below the mask");
    GICD(UNPEND + 4) = 0x800, GICD(PEND + 4) = 0x100;
    unsigned outer = acknowledge();
    GICD(PEND + 4) = 0x400;
    state("preempted");
    unsigned inner = acknowledge();
    GICC(EOIR) = inner;
    state("back to the outer one");
    GICC(EOIR) = outer;
    GICC(BPR) = 4, GICD(PEND + 4) = 0x400;
    outer = acknowledge();
    GICD(PEND + 4) = 0x200;
    state("the same group priority");
    GICC(EOIR) = outer;
    GICC(CTLR) = 0x201;
    GICC(EOIR) = inner = acknowledge();
    state("priority dropped");
    GICC(DIR) = inner;
    state("deactivated");
}

static void groups(void)
{
    GICC(CTLR) = 0xb, GICD(CTLR) = 3;
    GICD(SGIR) = 2 << 24 | 5;
    take("group 0", CODE("b ."));
    attempt(0, CODE(UNMASK), OPEN | 0xc0);
    printf("unmasked: vector %x\n", (unsigned)outcome.vector);
    GICC(EOIR) = acknowledge();
    GICD(GROUP + 4) = 0x100, GICD(PEND + 4) = 0x100;
    take("group 1", CODE("b ."));
    acknowledge();
    GICC(CTLR) = 7;
    GICC(EOIR) = acknowledge();
}

int main(void)
{
    install_vectors();
    printf("GIC %x %x, UART %x %x %x\n", (unsigned)GICD(4), (unsigned)GICC(0xfc), (unsigned)UART(0x18),
           (unsigned)UART(0x30), (unsigned)UART(0xfe0));
    GICD(CTLR) = GICC(CTLR) = 1, GICC(PMR) = 0xf0;
    priorities();
    groups();

    GICD(ENABLE) = 1 << 30;
    WRITE(CNTP_TVAL, 20000);
    WRITE(CNTP_CTL, 1);
    take("timer", CODE("1: wfi; b 1b"));
    GICC(EOIR) = acknowledge();
    state("still asserted");
    WRITE(CNTP_CTL, 3);
    state("masked at the timer");
    printf("control %x, overdue %d\n", (unsigned)READ(CNTP_CTL), (int32_t)READ(CNTP_TVAL) <= 0);

    GICD(ENABLE + 4) = 2, UART(0x38) = 0x20;
    state("nothing sent");
    UART(0) = '\n';
    state("sent");
    UART(0x44) = 0x20;
    state("cleared");

    static const uint32_t functions[] = {0x84000000, 0x84000003, 0x84000004, 0x84000006,
                                         0x8400000a, 0x8400001f, 7};
    for (unsigned i = 0; i < sizeof functions / sizeof *functions; i++)
        show("PSCI", functions[i], CODE(PSCI), OPEN);
    return 0;
}
