/* The start-up code of picolibc 1.8.6 sets SCTLR.TE, and that of 1.8 does not. Linking this in sets it on
 * every host, so that a program which installs A32 vectors without clearing it fails everywhere. */
#include "system_registers.h"

__attribute__((constructor)) static void take_exceptions_in_t32(void)
{
    WRITE(SCTLR, READ(SCTLR) | SCTLR_TE);
}
