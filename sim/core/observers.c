#include "sim/core/observers.h"

#include <string.h>

#include "sim/core/machine.h"

static bool notify(Observer observer, HalfstepMachine *machine, const HalfstepStep *step)
{
    return !observer.function || observer.function(observer.context, machine, step);
}

static bool notify_each(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    Observers *observers = context;
    observers->next = 0;
    observers->end = observers->added_count;
    bool go_on = notify(observers->first, machine, step);
    while (observers->next < observers->end)
        go_on &= notify(observers->added[observers->next++], machine, step);
    return go_on;
}

/* A lone observer is called directly, so that it pays nothing for the list. */
static void choose_active(Observers *observers)
{
    if (observers->active.is_substitute)
        return;
    if (observers->added_count == 0)
        observers->active.observer = observers->first;
    else if (observers->added_count == 1 && !observers->first.function)
        observers->active.observer = observers->added[0];
    else
        observers->active.observer = (Observer){notify_each, observers};
}

ActiveObserver observers_substitute(Observers *observers, Observer substitute)
{
    ActiveObserver previous = observers->active;
    observers->active = (ActiveObserver){substitute, .is_substitute = true};
    return previous;
}

void observers_restore(Observers *observers, ActiveObserver previous)
{
    observers->active = previous;
    choose_active(observers);
}

void halfstep_set_observer(HalfstepMachine *machine, HalfstepObserver observer, void *context)
{
    machine->observers.first = (Observer){observer, context};
    choose_active(&machine->observers);
}

bool halfstep_add_observer(HalfstepMachine *machine, HalfstepObserver observer, void *context)
{
    Observers *observers = &machine->observers;
    if (!observer)
        return machine_fail(machine, "the observer is null");
    if (observers->added_count == MAX_OBSERVERS)
        return machine_fail(machine, "at most %d observers can be added", MAX_OBSERVERS);
    observers->added[observers->added_count++] = (Observer){observer, context};
    choose_active(observers);
    return true;
}

bool halfstep_remove_observer(HalfstepMachine *machine, HalfstepObserver observer, void *context)
{
    Observers *observers = &machine->observers;
    for (unsigned i = 0; i < observers->added_count; i++) {
        Observer *entry = &observers->added[i];
        if (entry->function != observer || entry->context != context)
            continue;
        memmove(entry, entry + 1, (--observers->added_count - i) * sizeof *entry);
        /* The caller may be an observer, with notify_each() part of the way through the list. */
        observers->next -= i < observers->next;
        observers->end -= i < observers->end;
        choose_active(observers);
        return true;
    }
    return machine_fail(machine, "there is no such observer");
}
