/* What is particular to QEMU's execlog. It does not name the instruction set or the mode, gives only the
 * addresses of accesses, and has only the registers that the plugin was asked to track. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Fills in the instruction set, and puts the opcode in its form. */
void complete_execlog_instruction(Lockstep *lockstep);
/* Works out an unknown base register from the address that the log gives. SP is seldom shown in any other
 * way. */
void learn_base_register(Lockstep *lockstep);
/* After the simulator's step: compares its addresses, and fills in what the other formats would have said. If
 * the step has gone astray on an input that the log never gave, takes it back, and returns false. */
bool complete_execlog_step(Lockstep *lockstep);
/* In an execlog, these general registers become unknown, unless the log would have shown a change. */
void forget_untracked(Lockstep *lockstep, uint32_t general);
