/* A copy of the processor that runs a little way ahead of the machine, at any time of the caller's choosing.
 * It sees its own stores, but changes nothing. */
#pragma once

#include "sim/core/machine.h"

typedef struct Lookahead Lookahead;

/* The machine's, put back to where the machine is. Null if the host is out of memory. */
Lookahead *lookahead_begin(HalfstepMachine *machine);
void lookahead_restart(Lookahead *lookahead);
/* Until the next restart, a read of a device must leave it as it is, and give the same for this many ticks.
 */
void lookahead_require_steady_devices(Lookahead *lookahead, uint64_t ticks);
void lookahead_free(HalfstepMachine *machine);

/* Its step count is its clock, which the caller may set after a restart. */
Cpu *lookahead_cpu(Lookahead *lookahead);
/* False if the step does more than compute, use RAM, and read system registers and built-in devices. */
bool lookahead_step(Lookahead *lookahead);
/* Of a step that succeeded. */
const Insn *lookahead_last_insn(const Lookahead *lookahead);
/* Whether it is at the place in the program where the machine is. */
bool lookahead_has_come_round(const Lookahead *lookahead);
/* A hash of its registers, and of what it has changed in RAM. */
uint64_t lookahead_fingerprint(const Lookahead *lookahead);

INLINE uint64_t add_to_hash(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}
