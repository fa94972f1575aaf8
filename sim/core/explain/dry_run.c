#include "sim/core/explain/dry_run.h"

#include <string.h>

#include "halfstep/explain.h"
#include "isa/board.h"
#include "sim/core/explain/event_log.h"
#include "sim/core/host.h"
#include "sim/core/step.h"

static void copy_processor(Cpu *to, const Cpu *from)
{
    to->regs = from->regs;
    to->sys = from->sys;
    to->steps = from->steps;
    to->next_event = UINT64_MAX;
    to->features = from->features;
    to->strict = from->strict;
    to->bare = from->bare;
    machine_of(to)->translates = board_translates(from);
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
    if (!dry_run || !halfstep_record_fp_operations(&dry_run->copy, true)) {
        machine_fail(machine, "the host is out of memory");
        return NULL;
    }
    HalfstepMachine *copy = &dry_run->copy;
    copy->is_dry_run = copy->event_log->keeps_calculations = true;
    copy->memory = machine->memory;
    copy_processor(&copy->cpu, &machine->cpu);
    copy->state.exited = dry_run->waited = false;
    dry_run->stop = take_step(copy, (StepRequest){.describe = true});
    return dry_run;
}

void dry_run_free(HalfstepMachine *machine)
{
    if (!machine->dry_run)
        return;
    halfstep_record_fp_operations(&machine->dry_run->copy, false);
    host_release(machine->dry_run, sizeof(DryRun));
}

bool dry_run_peek(Cpu *cpu, uint64_t physical, void *bytes, unsigned size)
{
    for (unsigned i = 0; i < size; i++) {
        const MemoryRegion *region = memory_find(&machine_of(cpu)->memory, physical + i);
        if (region ? !region->host : !cpu->bare)
            return false;
        ((uint8_t *)bytes)[i] = region ? region->host[physical + i - region->base] : 0;
    }
    return true;
}

bool dry_run_access(Cpu *cpu, Access *access)
{
    const MemoryRegion *region = memory_find(&machine_of(cpu)->memory, access->physical);
    uint64_t overwritten;
    access->is_device = region && !region->host;
    return access->is_device || dry_run_peek(cpu, access->physical,
                                             access->is_write ? &overwritten : &access->value, access->size);
}

const HalfstepStep *halfstep_preview(HalfstepMachine *machine)
{
    const DryRun *dry_run = take_dry_run(machine);
    return dry_run ? &dry_run->copy.last_step : NULL;
}
