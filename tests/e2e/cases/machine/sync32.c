/* SVC, UDF and BKPT: vector offset, new mode and masks, LR, SPSR, and the flags after return. */
#include "try.h"

int main(void)
{
    install_vectors();
    TRY("svc", "", "svc #1", "", 0);
    TRY("udf", "", "udf #7", "", 0);
#ifdef __thumb__
    TRY("udf.w", "", "udf.w #7", "", 0);
#endif
    TRY("bkpt", "", "bkpt #3", "", 0);
    TRY("svc unmasked", "cpsie aif", "svc #1", "", 0);
    TRY("udf unmasked", "cpsie aif", "udf #7", "", 0);
    TRY("bkpt unmasked", "cpsie aif", "bkpt #3", "", 0);
    TRY("svc, condition fails", "it eq", "svceq #1", "", 0);
    printf("flags after return %08x\n", TRY("svc", "", "svc #2", "mrs r0, apsr", 0) & 0xf8000000);
    return 0;
}
