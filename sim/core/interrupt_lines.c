/* The interrupt lines that the user's devices drive. */
#include "sim/core/history/history.h"
#include "sim/core/machine.h"

static bool check_line_is_free(HalfstepMachine *machine, unsigned id)
{
    const Devices *devices = &machine->devices;
    if (!devices->controller)
        return machine_fail(machine, "this board has no interrupt controller");
    const InterruptControllerOps *controller = devices->controller->row->type->controller;
    if (id < controller->first_shared || id > controller->last_shared)
        return machine_fail(machine, "interrupt %u is not a shared peripheral interrupt, %u to %u", id,
                            controller->first_shared, controller->last_shared);
    for (const Device *device = devices->list; device->row; device++)
        if (device->row->type->interrupt_level && device->row->interrupt == id)
            return machine_fail(machine, "interrupt %u belongs to the %s", id, device->row->name);
    return true;
}

bool halfstep_set_interrupt_line(HalfstepMachine *machine, unsigned id, bool level)
{
    /* Replay does not call the console, and could not tell when within the step the line had changed. */
    if (machine->is_calling_console)
        return machine_fail(machine, "an interrupt line cannot be set from a console callback");
    if (!check_line_is_free(machine, id))
        return false;
    if (devices_set_line(&machine->devices, &machine->cpu, id, level))
        history_note_interrupt_line(machine, id, level);
    return true;
}
