/* Logs from qemu-user, which runs one Linux process and plays the kernel's part out of sight. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Allows the simulator at EL0 what Linux allows a process. */
void start_process(Lockstep *lockstep);
/* After the simulator's step: if the kernel has had a hand in it, takes the step from the log, and says so.
 */
bool follow_kernel(Lockstep *lockstep);
