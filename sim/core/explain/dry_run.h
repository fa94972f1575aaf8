/* A step taken by an understudy: a copy of the processor that reads the machine's RAM, writes nothing, and
 * reaches neither devices nor the host. */
#pragma once

#include "sim/core/machine.h"

typedef struct Rehearsal {
    HalfstepMachine understudy; /* as the step left it */
    HalfstepStop stop;
    bool waited;
} Rehearsal;

/* Null on failure. Valid until the next rehearsal. */
Rehearsal *rehearse(HalfstepMachine *machine);
void rehearsal_free(HalfstepMachine *machine);

/* What the board does for an understudy. */
bool rehearse_access(Cpu *cpu, Access *access);
bool rehearse_peek(Cpu *cpu, uint64_t physical, void *bytes, unsigned size);

/* Null unless the processor is an understudy. */
INLINE Rehearsal *rehearsal_of(Cpu *cpu)
{
    return machine_of(cpu)->is_understudy ? (Rehearsal *)cpu : NULL;
}
