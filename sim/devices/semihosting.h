/* Arm semihosting: the guest's way to the console, files, the clock and its exit status. */
#pragma once

#include "halfstep.h"

typedef struct Semihosting {
    int root;
} Semihosting;

void semihosting_init(Semihosting *host);
void semihosting_free(Semihosting *host);
/* Performs the call in r0 and r1, or x0 and x1, and returns the new value of r0 or x0. It changes the
 * guest only through memory_write_virtual() and machine_exit(), so that history can log and replay it. */
uint64_t semihosting_call(HalfstepMachine *machine);
