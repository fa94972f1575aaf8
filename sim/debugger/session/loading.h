/* Taking a machine on, and starting its program again. A function that returns false has shown why. */
#pragma once

#include "sim/debugger/session/state.h"

/* Makes it the machine that is debugged. History starts here. */
bool attach_machine(Debugger *debugger, HalfstepMachine *machine);
/* Goes back to the first instruction, with the program loaded afresh. */
bool restart_program(Debugger *debugger);
