/* What --ignore leaves out of a comparison. */
#pragma once

#include "sim/trace/read/registers.h"

enum { MAX_IGNORED = 64 };

typedef struct AddressRange {
    uint64_t first, last;
} AddressRange;

typedef struct RangeList {
    AddressRange ranges[MAX_IGNORED];
    unsigned count;
} RangeList;

typedef struct Ignore {
    Bits masks[2][CORE_ID_LIMIT]; /* for A64 and for AArch32 */
    bool all_system, mmu, omitted_stores;
    char system[MAX_IGNORED][32];
    unsigned system_count;
    RangeList data, code;
} Ignore;

/* Adds a comma-separated list. Returns false with the offending item and the reason in `error`. */
bool ignore_add(Ignore *ignore, const char *list, char *error, size_t size);
bool ignores_system_register(const Ignore *ignore, const char *name);

static inline bool in_ranges(const RangeList *list, uint64_t address)
{
    for (unsigned i = 0; i < list->count; i++)
        if (address >= list->ranges[i].first && address <= list->ranges[i].last)
            return true;
    return false;
}
