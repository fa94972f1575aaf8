/* A step taken by a copy of the processor, on a board that lets it change nothing. */
#pragma once

#include "sim/boards/dry_run_board.h"
#include "sim/core/explain/event_log.h"
#include "sim/core/machine.h"

typedef struct DryRun {
    Cpu cpu; /* as the step left it */
    DryRunBoard board;
    Stepper stepper;
    EventLog event_log;
    HalfstepStop stop;
} DryRun;

/* Copies what decides the next step, but not the board. */
void copy_processor(Cpu *to, const Cpu *from);
/* Null on failure. Valid until the next dry run. */
DryRun *take_dry_run(HalfstepMachine *machine);
void dry_run_free(HalfstepMachine *machine);
