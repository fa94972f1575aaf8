/* Letting a signal, such as that of Ctrl-C, end the run that is under way. */
#pragma once

#include "halfstep.h"

/* A signal handler. It sets caught_signal, and interrupts the running machine if there is one. */
void interrupt_on_signal(int number);
/* Null says that none is running. */
void set_running_machine(HalfstepMachine *machine);
