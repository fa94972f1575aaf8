/* Comparing an instruction's opcode with what memory is known to hold. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Compares or learns the opcode, or supplies it if the trace does not. False if it is nowhere to be had. */
bool settle_opcode(Lockstep *lockstep);
