/* What is particular to a QEMU log: it announces no exception, and QEMU has a few known deviations. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Where QEMU is known to give other bits than the architecture or halfstep's processors do. */
Bits qemu_quirks(const Lockstep *lockstep, int id, Bits shown);
/* A QEMU log shows a syndrome only when the handler reads it. A table that is not there reads here as
 * invalid, so ours is a translation fault where QEMU's is an external abort on the walk. */
bool reads_abort_on_walk(Lockstep *lockstep, int id, Bits wrong);
/* Whether a QEMU dump shows a change in a register that taking an interrupt leaves alone. */
bool results_are_in_dump(Lockstep *lockstep);
/* The exception that a QEMU log has taken without a word, judging by where it goes next. */
TraceException infer_exception(Lockstep *lockstep);
