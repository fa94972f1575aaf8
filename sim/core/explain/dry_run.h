/* A step taken by a copy of the processor that reads the machine's RAM, writes nothing, and
 * reaches neither devices nor the host. */
#pragma once

#include "sim/core/machine.h"

typedef struct DryRun {
    HalfstepMachine copy; /* as the step left it */
    HalfstepStop stop;
    bool waited;
} DryRun;

/* Null on failure. Valid until the next dry run. */
DryRun *take_dry_run(HalfstepMachine *machine);
void dry_run_free(HalfstepMachine *machine);

/* What the board does for a dry run. */
bool dry_run_access(Cpu *cpu, Access *access);
bool dry_run_peek(Cpu *cpu, uint64_t physical, void *bytes, unsigned size);

/* Null unless the processor is a dry run. */
INLINE DryRun *dry_run_of(Cpu *cpu)
{
    return machine_of(cpu)->is_dry_run ? (DryRun *)cpu : NULL;
}
