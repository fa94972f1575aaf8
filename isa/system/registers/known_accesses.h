/* An MRS, MSR or cache operation has many checks to pass, whose outcome seldom changes. Once one has passed
 * them in a block, and has turned out only to move bits, that is remembered until a control changes. */
#pragma once

#include "isa/cpu.h"

/* The handler for such an op, which it prepares. */
Handler known_access_handler(Op *op, bool is_write);
/* For an access that has just been made in a block. `word` is null for a cache operation. */
void remember_access(Cpu *cpu, const Op *op, bool is_write, const uint64_t *word, uint64_t mask);
void forget_known_accesses(Cpu *cpu);
/* Follows a change of mode or of security state. */
void refresh_known_accesses(Cpu *cpu);
