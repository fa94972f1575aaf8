#include "sim/core/history/history.h"
#include "sim/core/machine.h"

void halfstep_set_console(HalfstepMachine *machine, const HalfstepConsole *console)
{
    machine->console = console ? *console : (HalfstepConsole){0};
}

void halfstep_set_stderr(HalfstepMachine *machine, HalfstepWriter write, void *context)
{
    machine->error_console = (HalfstepConsole){.context = context, .write = write};
}

void halfstep_set_warning_handler(HalfstepMachine *machine, void (*warn)(void *context, const char *message),
                                  void *context)
{
    machine->warn = warn;
    machine->warn_context = context;
}

void machine_warn(const HalfstepMachine *machine, const char *message)
{
    if (machine->warn)
        machine->warn(machine->warn_context, message);
}

static bool write_to(HalfstepMachine *machine, const HalfstepConsole *console, const void *bytes, size_t size)
{
    if (!console->write || history_is_replaying(machine))
        return true;
    machine->is_calling_console = true;
    bool written = console->write(console->context, bytes, size);
    machine->is_calling_console = false;
    if (!written) {
        machine_fail(machine, "cannot write the guest's console output");
        machine->host_failed = true;
    }
    return written;
}

bool console_write(void *context, const void *bytes, size_t size)
{
    HalfstepMachine *machine = context;
    return write_to(machine, &machine->console, bytes, size);
}

bool console_write_stderr(HalfstepMachine *machine, const void *bytes, size_t size)
{
    return write_to(machine, machine->error_console.write ? &machine->error_console : &machine->console,
                    bytes, size);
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
