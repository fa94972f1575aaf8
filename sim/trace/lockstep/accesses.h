/* The memory accesses of a step, on both sides. They are treated as sets of bytes, because producers split
 * and order them differently. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* The record that has a byte, with its index there in `*i`. */
const TraceAccess *find_in_trace(const TraceStep *trace, uint64_t address, bool is_write, unsigned *i);
const HalfstepAccess *find_in_step(const HalfstepStep *step, uint64_t address, bool is_write);
/* Whether the trace has all of one of the simulator's accesses, but for bytes that are ignored. */
bool is_in_trace(const Lockstep *lockstep, const HalfstepAccess *own);
/* Whether an earlier record of the step makes the same access to this byte. No instruction does that twice.
 */
bool is_repeated(const Lockstep *lockstep, const TraceAccess *access, uint64_t address);
/* The first record of a load of which the simulator does not make all. */
const TraceAccess *stray_load(const Lockstep *lockstep);
Difference *add_access_difference(Divergence *divergence, DifferenceKind kind, uint64_t line,
                                  uint64_t address, const char *note);
/* Shows the bytes of a record, from the first to the last that it accesses, beside ours. The note is for
 * a record that has no X. */
void add_access_values(Lockstep *lockstep, const TraceAccess *access, const uint8_t ours[16], bool is_unknown,
                       const char *note);
void copy_to_machine(Lockstep *lockstep, uint64_t address, const uint8_t bytes[16], unsigned set);

static inline bool is_device_address(uint64_t address)
{
    return address >= VIRT_DEVICES_BASE && address < VIRT_DEVICES_END;
}

/* Flash takes a store for a command, which may change what any address of its bank reads as. */
static inline bool is_in_commanded_flash(const Lockstep *lockstep, uint64_t physical)
{
    return physical / VIRT_FLASH_BANK_BYTES < VIRT_FLASH_BANKS &&
           lockstep->flash[physical / VIRT_FLASH_BANK_BYTES] == FLASH_COMMANDED;
}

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
