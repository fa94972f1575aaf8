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

Rehearsal *rehearse(HalfstepMachine *machine)
{
    if (machine->state.exited) {
        machine_fail(machine, "the program has exited");
        return NULL;
    }
    if (!machine->rehearsal)
        machine->rehearsal = host_reserve(sizeof(Rehearsal));
    Rehearsal *rehearsal = machine->rehearsal;
    if (!rehearsal || !halfstep_record_fp_operations(&rehearsal->understudy, true)) {
        machine_fail(machine, "the host is out of memory");
        return NULL;
    }
    HalfstepMachine *understudy = &rehearsal->understudy;
    understudy->is_understudy = understudy->transcript->keeps_calculations = true;
    understudy->memory = machine->memory;
    copy_processor(&understudy->cpu, &machine->cpu);
    understudy->state.exited = rehearsal->waited = false;
    rehearsal->stop = take_step(understudy, (StepRequest){.describe = true});
    return rehearsal;
}

void rehearsal_free(HalfstepMachine *machine)
{
    if (!machine->rehearsal)
        return;
    halfstep_record_fp_operations(&machine->rehearsal->understudy, false);
    host_release(machine->rehearsal, sizeof(Rehearsal));
}

bool rehearse_peek(Cpu *cpu, uint64_t physical, void *bytes, unsigned size)
{
    for (unsigned i = 0; i < size; i++) {
        const Region *region = memory_find(&machine_of(cpu)->memory, physical + i);
        if (region ? !region->host : !cpu->bare)
            return false;
        ((uint8_t *)bytes)[i] = region ? region->host[physical + i - region->base] : 0;
    }
    return true;
}

bool rehearse_access(Cpu *cpu, Access *access)
{
    const Region *region = memory_find(&machine_of(cpu)->memory, access->physical);
    uint64_t overwritten;
    access->is_device = region && !region->host;
    return access->is_device || rehearse_peek(cpu, access->physical,
                                              access->is_write ? &overwritten : &access->value, access->size);
}

const HalfstepStep *halfstep_preview(HalfstepMachine *machine)
{
    const Rehearsal *rehearsal = rehearse(machine);
    return rehearsal ? &rehearsal->understudy.last_step : NULL;
}
