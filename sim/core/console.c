#include "sim/core/machine.h"

void halfstep_set_console(HalfstepMachine *machine, const HalfstepConsole *console)
{
    machine->console = console ? *console : (HalfstepConsole){0};
}

void console_write(HalfstepMachine *machine, const void *bytes, size_t size)
{
    if (machine->console.write && !machine->console.write(machine->console.context, bytes, size)) {
        machine_fail(machine, "cannot write the guest's console output");
        machine->host_failed = true;
    }
}

ptrdiff_t console_read(HalfstepMachine *machine, void *bytes, size_t size, bool wait)
{
    return machine->console.read ? machine->console.read(machine->console.context, bytes, size, wait) : 0;
}
