/* The memory accesses of a step, on both sides. They are treated as sets of bytes, because producers split
 * and order them differently. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* The record that has a byte, with its index there in `*i`. */
const TraceAccess *find_in_trace(const TraceStep *trace, uint64_t address, bool is_write, unsigned *i);
const HalfstepAccess *find_in_step(const HalfstepStep *step, uint64_t address, bool is_write);
/* The first record of a load of which the simulator does not make all. */
const TraceAccess *stray_load(const Lockstep *lockstep);
Difference *add_access_difference(Lockstep *lockstep, DifferenceKind kind, uint64_t line, uint64_t address,
                                  const char *note);
/* Shows the bytes of a record, from the first to the last that it accesses, beside ours. */
void add_access_values(Lockstep *lockstep, const TraceAccess *access, const uint8_t ours[16],
                       const char *note);
void copy_to_machine(Lockstep *lockstep, uint64_t address, const uint8_t bytes[16], unsigned set);

static inline bool address_is_ignored(const Lockstep *lockstep, uint64_t address)
{
    return in_ranges(&lockstep->ignore->data, address);
}

static inline uint64_t low_bytes(const uint8_t *bytes, unsigned count)
{
    return peek_bytes((const char *)bytes) << (64 - 8 * count);
}

/* The size of a record that gives 1 to 8 bytes from its address on, all in one page; otherwise 0. */
static inline unsigned plain_size(const TraceAccess *access)
{
    unsigned size = __builtin_ctz(~(unsigned)access->given);
    bool is_plain = access->accessed == (1u << size) - 1 && size <= 8 &&
                    access->physical % KNOWN_PAGE_BYTES + size <= KNOWN_PAGE_BYTES;
    return is_plain ? size : 0;
}
