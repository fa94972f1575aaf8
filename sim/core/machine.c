/* Creating, configuring and resetting a machine. */
#include "sim/core/machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halfstep/explain.h"
#include "halfstep/system.h"
#include "isa/memory.h"
#include "sim/core/explain/dry_run.h"
#include "sim/core/history/history.h"
#include "sim/core/host.h"

static bool build_board(HalfstepMachine *machine, const BoardType *type)
{
    machine->board_type = type;
    machine->board = (Board){.ops = &type->ops, .traits = type->traits, .state = machine};
    machine->cpu.board = &machine->board;
    machine->memory = (Memory){.epoch = 1, .appears_on_demand = type->ram_appears_on_demand};
    semihosting_init(&machine->semihosting, type->ram_base, type->ram_size);
    if (!devices_init(&machine->devices, type, (HalfstepConsole){machine, console_write, console_read}))
        return false;
    for (const Device *device = machine->devices.list; device->row; device++)
        if (!memory_add_built_in_device(machine, device))
            return false;
    return memory_add_ram(machine, type->ram_base, type->ram_size);
}

HalfstepMachine *halfstep_create(HalfstepBoard board)
{
    HalfstepMachine *machine = host_reserve(sizeof *machine);
    if (!machine)
        return NULL;
    if (!build_board(machine, board == HALFSTEP_BOARD_BARE ? &bare_board : &virt_board) ||
        !blocks_init(&machine->blocks)) {
        halfstep_destroy(machine);
        return NULL;
    }
    const char *portable = getenv("HALFSTEP_PORTABLE");
    halfstep_set_portable(machine, portable && *portable && strcmp(portable, "0") != 0);
    halfstep_set_cpu(machine, "max");
    halfstep_reset(machine, HALFSTEP_A64, 0);
    return machine;
}

void halfstep_destroy(HalfstepMachine *machine)
{
    if (!machine)
        return;
    history_free(machine);
    dry_run_free(machine);
    halfstep_record_fp_operations(machine, false);
    semihosting_free(&machine->semihosting);
    blocks_free(&machine->blocks);
    memory_free(&machine->memory);
    devices_free(&machine->devices);
    host_release(machine, sizeof *machine);
}

void halfstep_reset(HalfstepMachine *machine, HalfstepIsa isa, uint64_t entry)
{
    Cpu *cpu = &machine->cpu;
    HalfstepReset reset = machine->reset;
    unsigned el = reset == HALFSTEP_RESET_EL3 ? 3 : reset == HALFSTEP_RESET_EL2 ? 2 : 1;
    history_restart(machine);
    cpu_reset(cpu, (Isa)isa, entry, el, reset == HALFSTEP_RESET_WARM);
    cpu_set_fpscr(cpu, 0);
    if (reset == HALFSTEP_RESET_WARM)
        cpu->regs.x[isa == HALFSTEP_A64 ? REG_SP : REG_SP32] =
            machine->board_type->ram_base + machine->board_type->ram_size;
    cpu->steps = cpu->next_event = 0;
    machine->state = (RunState){0};
    devices_reset(&machine->devices);
    tlb_flush(cpu);
    blocks_flush(machine);
}

bool machine_fail(HalfstepMachine *machine, const char *format, ...)
{
    /* An argument may be the previous error. */
    char message[sizeof machine->error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(machine->error, message, strlen(message) + 1);
    return false;
}

const char *halfstep_error(const HalfstepMachine *machine)
{
    return machine->error;
}

bool halfstep_set_cpu(HalfstepMachine *machine, const char *description)
{
    history_restart(machine);
    blocks_flush(machine);
    return cpu_set_model(&machine->cpu, description, machine->error, sizeof machine->error);
}

void halfstep_set_reset(HalfstepMachine *machine, HalfstepReset reset)
{
    machine->reset = reset;
}

void halfstep_set_strict(HalfstepMachine *machine, bool strict)
{
    history_restart(machine);
    machine->cpu.strict = strict;
    cpu_refresh(&machine->cpu);
    blocks_flush(machine);
}

void halfstep_set_translation(HalfstepMachine *machine, bool translates)
{
    history_restart(machine);
    machine->board.traits.has_mmu = machine->board_type->traits.has_mmu || translates;
    cpu_refresh(&machine->cpu);
    blocks_flush(machine);
}

void halfstep_set_portable(HalfstepMachine *machine, bool portable)
{
    machine->uses_host_paths = !portable && host_has_simd_paths();
    blocks_flush(machine);
}

void machine_exit(HalfstepMachine *machine, int status)
{
    machine->state.exited = true;
    machine->state.exit_status = status;
}

void machine_abandon_step(HalfstepMachine *machine)
{
    machine->step_abandoned = true;
    cpu_abandon_step(&machine->cpu);
}

int halfstep_exit_status(const HalfstepMachine *machine)
{
    return machine->state.exit_status;
}

uint64_t halfstep_step_count(const HalfstepMachine *machine)
{
    return machine->cpu.steps;
}

HalfstepIsa halfstep_isa(const HalfstepMachine *machine)
{
    return (HalfstepIsa)machine->cpu.regs.isa;
}

bool halfstep_last_branch(const HalfstepMachine *machine, uint64_t *address)
{
    *address = machine->state.last_branch;
    return machine->state.has_branched;
}
