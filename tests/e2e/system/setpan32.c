/* SETPAN writes PSTATE.PAN, which is bit 22 of the CPSR, and does nothing in User mode. QEMU 7.2 lacks the
 * instruction, so the expected output is in a file. */
#include "attempt.h"

enum { PAN = 1 << 22 };

int main(void)
{
    install_vectors();
    SHOW(SVC, "setpan #1; mrs r0, apsr", 0);
    SHOW(SVC | PAN, "setpan #0; mrs r0, apsr", 0);
    SHOW(USR, "setpan #1", 0);
    return 0;
}
