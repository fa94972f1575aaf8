#include "sim/core/explain/dry_run.h"

#include "sim/core/host.h"

void copy_processor(Cpu *to, const Cpu *from)
{
    to->regs = from->regs;
    to->sys = from->sys;
    to->steps = from->steps;
    to->features = from->features;
    to->strict = from->strict;
    to->checks_unaligned = from->checks_unaligned;
}

DryRun *take_dry_run(HalfstepMachine *machine)
{
    if (machine->state.exited) {
        machine_fail(machine, "the program has exited");
        return NULL;
    }
    if (!machine->dry_run)
        machine->dry_run = host_reserve(sizeof(DryRun));
    DryRun *dry_run = machine->dry_run;
    if (!dry_run) {
        machine_fail(machine, "the host is out of memory");
        return NULL;
    }
    dry_run_board_init(&dry_run->board, &machine->board, &machine->memory);
    copy_processor(&dry_run->cpu, &machine->cpu);
    dry_run->cpu.board = &dry_run->board.board;
    dry_run->event_log.keeps_calculations = true;
    dry_run->stepper.event_log = &dry_run->event_log;
    if (!step_processor(&dry_run->cpu, &dry_run->stepper))
        dry_run->stop = HALFSTEP_STUCK;
    else
        dry_run->stop = dry_run->board.powered_off ? HALFSTEP_EXITED : HALFSTEP_LIMIT;
    return dry_run;
}

void dry_run_free(HalfstepMachine *machine)
{
    host_release(machine->dry_run, sizeof(DryRun));
}

const HalfstepStep *halfstep_preview(HalfstepMachine *machine)
{
    const DryRun *dry_run = take_dry_run(machine);
    return dry_run ? &dry_run->stepper.last_step : NULL;
}
