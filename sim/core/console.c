#include "sim/core/history/history.h"
#include "sim/core/machine.h"

void halfstep_set_console(HalfstepMachine *machine, const HalfstepConsole *console)
{
    machine->console = console ? *console : (HalfstepConsole){0};
}

void console_write(HalfstepMachine *machine, const void *bytes, size_t size)
{
    if (machine->console.write && !history_is_replaying(machine) &&
        !machine->console.write(machine->console.context, bytes, size)) {
        machine_fail(machine, "cannot write the guest's console output");
        machine->host_failed = true;
    }
}

ptrdiff_t console_read(HalfstepMachine *machine, void *bytes, size_t size, bool wait)
{
    ptrdiff_t count = history_read_console(machine, bytes, size, wait);
    if (count < 0 && wait) {
        atomic_store(&machine->interrupt_requested, false); /* this is the stop that it asked for */
        machine_abandon_step(machine);
    }
    return count;
}
