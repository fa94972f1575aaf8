/* Comparing the exception level, mode and security state that an instruction's line names. */
#pragma once

#include "sim/trace/lockstep/state.h"

void compare_new_mode(Lockstep *lockstep);
/* For each system register that is written. */
void note_security_control(Lockstep *lockstep, int id);

/* Before the instruction is executed. A difference is reported where it begins, not at every line after. */
static inline void compare_mode(Lockstep *lockstep)
{
    TraceMode shown = lockstep->trace.instruction.mode;
    uint32_t pair = 1 << 24 | shown.security << 16 | shown.number << 8 | mode_before(lockstep);
    if (pair != lockstep->mode.last_pair) {
        lockstep->mode.last_pair = pair;
        compare_new_mode(lockstep);
    }
}

/* After a step that may have changed the mode in a way that the simulator did not follow. */
static inline void forget_mode(Lockstep *lockstep)
{
    lockstep->mode = (ModeState){.is_uncertain = true};
}
