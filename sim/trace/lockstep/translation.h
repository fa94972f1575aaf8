/* The MMU in a check. The simulator translates if it can know the tables, which it does when it has followed
 * the program from its entry point. Its memory is then physical. */
#pragma once

#include "sim/trace/lockstep/state.h"

void stop_translating(Lockstep *lockstep, const char *why);
/* For each system register that is written. */
void note_translation_control(Lockstep *lockstep, int id);
/* Decides, from the initial state, whether the simulator translates. */
void start_translating(Lockstep *lockstep);
/* The address itself, unless the simulator translates it. */
uint64_t physical_address(Lockstep *lockstep, uint64_t address);
/* These two compare the physical addresses that the trace gives, and replace them with the simulator's. */
void locate_instruction(Lockstep *lockstep);
void locate_accesses(Lockstep *lockstep);

/* The physical address of a later byte of an access, which may lie in the next page. */
static inline uint64_t physical_byte(Lockstep *lockstep, uint64_t address, uint64_t physical, unsigned offset)
{
    bool is_in_page = !lockstep->translates || address % KNOWN_PAGE_BYTES + offset < KNOWN_PAGE_BYTES;
    return is_in_page ? physical + offset : physical_address(lockstep, address + offset);
}
