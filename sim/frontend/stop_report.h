/* Telling the user why a run ended, and where the guest was. */
#pragma once

#include "halfstep/symbols.h"

/* Says on standard error why a run ended, unless the guest exited, and returns the exit status for it.
 * `symbols` may be null. */
int report_stop(HalfstepMachine *machine, HalfstepStop stop, HalfstepSymbols *symbols);
