/* Telling the user why a run ended, and where the guest was. */
#pragma once

#include "halfstep/symbols.h"
#include "sim/frontend/machine_options.h"

/* Says on standard error why a run ended, unless the guest exited, and returns the exit status for it.
 * `symbols` may be null. */
int report_stop(HalfstepMachine *machine, const MachineOptions *options, HalfstepStop stop,
                HalfstepSymbols *symbols);
