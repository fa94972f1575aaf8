#include "sim/frontend/interrupt.h"

#include "sim/frontend/streams.h"

static HalfstepMachine *volatile running_machine;

void interrupt_on_signal(int number)
{
    caught_signal = number;
    if (running_machine)
        halfstep_interrupt(running_machine);
}

void set_running_machine(HalfstepMachine *machine)
{
    running_machine = machine;
}
