/* ERET to EL0 and back: which instructions run there, which are undefined and which trap. */
#include "try.h"

/* An instruction that completes reaches the SVC behind it, so it shows as esr 56000077, elr insn+8. */
#define AT_EL0(name, insn, arg)                                                           \
    TRY(name, "adr x2, 1f; msr elr_el1, x2; mov x2, #0x60000000; msr spsr_el1, x2; eret", \
        insn "; svc #0x77", "", arg)

int main(void)
{
    install_vectors();
    WRITE("sctlr_el1", READ("sctlr_el1") & ~0x400c200); /* UCI, UCT, DZE and UMA */
    WRITE("cntkctl_el1", 0);
    WRITE("sp_el0", 0x41234560);
    WRITE("tpidrro_el0", 0xabcd);
    printf("sp %lx\n", AT_EL0("read sp", "mov x0, sp", 0));
    AT_EL0("write sp", "sub sp, sp, #32", 0);
    printf("sp_el0 %lx\n", READ("sp_el0"));
    printf("tpidrro %lx\n", AT_EL0("read tpidrro_el0", "mrs x0, tpidrro_el0", 0));
    AT_EL0("write tpidrro_el0", "msr tpidrro_el0, x0", 0);
    AT_EL0("sctlr_el1", "mrs x0, sctlr_el1", 0);
    AT_EL0("CurrentEL", "mrs x0, CurrentEL", 0);
    AT_EL0("eret", "eret", 0);
    AT_EL0("hvc", "hvc #0", 0);
    AT_EL0("brk", "brk #5", 0);
    AT_EL0("daif", "mrs x1, daif", 0);
    AT_EL0("ctr_el0", "mrs x2, ctr_el0", 0);
    AT_EL0("cntvct_el0", "mrs x3, cntvct_el0", 0);
    printf("back at EL%lu\n", READ("CurrentEL") >> 2);
    return 0;
}
