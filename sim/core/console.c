#include "sim/core/history/history.h"
#include "sim/core/machine.h"

void halfstep_set_console(HalfstepMachine *machine, const HalfstepConsole *console)
{
    machine->console = console ? *console : (HalfstepConsole){0};
}

bool console_write(void *context, const void *bytes, size_t size)
{
    HalfstepMachine *machine = context;
    if (!machine->console.write || history_is_replaying(machine))
        return true;
    machine->is_calling_console = true;
    bool written = machine->console.write(machine->console.context, bytes, size);
    machine->is_calling_console = false;
    if (!written) {
        machine_fail(machine, "cannot write the guest's console output");
        machine->host_failed = true;
    }
    return written;
}

ptrdiff_t console_read(void *context, void *bytes, size_t size, bool wait)
{
    HalfstepMachine *machine = context;
    ptrdiff_t count = history_read_console(machine, bytes, size, wait);
    if (count < 0 && wait) {
        atomic_store(&machine->interrupt_requested, false); /* this is the stop that it asked for */
        machine_abandon_step(machine);
    }
    return count;
}
