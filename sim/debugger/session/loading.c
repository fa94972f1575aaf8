#include "sim/debugger/session/loading.h"

#include "sim/debugger/inferior/location.h"

enum { HISTORY_BYTES = 256 << 20 };

bool attach_machine(Debugger *debugger, HalfstepMachine *machine)
{
    HalfstepConsole console = output_guest_console(debugger->output);
    inferior_attach(debugger->inferior, machine, debugger->options->program);
    debugger->listed.file = NULL;
    debugger->has_moved = false;
    halfstep_set_console(machine, &console);
    viewer_follow(debugger->viewer, machine, debugger->inferior->symbols);
    return halfstep_record_history(machine, HISTORY_BYTES) ||
           show_error(debugger->output, "%s", halfstep_error(machine));
}

/* The program may have been rebuilt, and none of its frames is left. */
static void relocate_stop_points(Debugger *debugger)
{
    StopPointList *points = &debugger->control->points;
    for (StopPoint *point = points->items; point < points->items + points->count; point++) {
        point->watch_scope.has_ended = point->watch_scope.cfa;
        if (!point->follows_source || point->is_disabled)
            continue;
        Location location;
        point->is_disabled = !resolve_location(debugger->output, debugger->inferior, point->text, &location);
        point->address = location.address;
        point->follows_source = location.follows_source;
    }
}

bool restart_program(Debugger *debugger)
{
    const MachineOptions *options = debugger->options;
    HalfstepMachine *old = debugger->inferior->machine;
    debugger->control->passed_step = HALFSTEP_FOREVER;
    if (!debugger->has_moved && halfstep_step_count(old) == 0)
        return true;
    if (!options->program && !options->image_count)
        return halfstep_seek(old, halfstep_history_start(old)) ||
               show_error(debugger->output, "%s", halfstep_error(old));
    HalfstepMachine *machine = create_machine(options);
    if (!machine)
        return show_error(debugger->output, "the program was not restarted");
    bool is_attached = attach_machine(debugger, machine);
    if (debugger->owns_machine)
        halfstep_destroy(old);
    debugger->owns_machine = true;
    relocate_stop_points(debugger);
    return is_attached;
}
