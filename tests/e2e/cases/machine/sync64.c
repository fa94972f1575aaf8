/* SVC, UDF and BRK at EL1: vector offset, ESR, ELR, SPSR, and the state that ERET restores. */
#include "try.h"

int main(void)
{
    install_vectors();
    TRY("svc 0", "", "svc #0", "", 0);
    TRY("svc ffff", "", "svc #0xffff", "", 0);
    TRY("udf", "", "udf #7", "", 0);
    TRY("brk", "", "brk #0x1234", "", 0);
    TRY("EL2 register", "", "mrs x0, sctlr_el2", "", 0);
    TRY("svc on SP_EL0", "msr spsel, #0", "svc #1", "msr spsel, #1", 0);
    uintptr_t after = TRY("svc unmasked", "msr daifclr, #7", "svc #2",
                          "mrs x0, nzcv; mrs x1, daif; orr x0, x0, x1; msr daifset, #7", 0);
    printf("daif in handler %03lx, nzcv and daif after return %08lx\n", seen.handler_psr, after);
    return 0;
}
