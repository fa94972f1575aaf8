/* From a register's name in a trace to the simulator's register. */
#pragma once

#include "sim/trace/read/step.h"

enum { NO_REGISTER = -1, NAME_CACHE_BITS = 11 };

typedef struct CachedName {
    char name[MAX_NAME_BYTES];
    uint8_t mode;
    RegisterPart part;
} CachedName;

/* Starts zeroed. */
typedef struct NameCache {
    CachedName entries[1 << NAME_CACHE_BITS];
    bool is_secure; /* so that SCTLR_S is the register, and SCTLR_NS is not */
} NameCache;

RegisterPart look_up_name(const NameCache *cache, HalfstepMachine *machine, const char *name, unsigned mode);

/* What a name means in a mode, as numbered in PSTATE. The id is NO_REGISTER if the simulator lacks it. */
static inline RegisterPart resolve_name(NameCache *cache, HalfstepMachine *machine, const TraceWrite *write,
                                        unsigned mode)
{
    uint64_t start = peek_bytes(write->name),
             hash = (start + ((uint64_t)mode << 32) + write->name_length) * UINT64_C(0x9e3779b97f4a7c15);
    CachedName *entry = &cache->entries[hash >> (64 - NAME_CACHE_BITS)];
    if (peek_bytes(entry->name) != start || entry->mode != mode ||
        (write->name_length >= 8 && strcmp(entry->name, write->name) != 0)) {
        *entry = (CachedName){.mode = (uint8_t)mode, .part = look_up_name(cache, machine, write->name, mode)};
        memcpy(entry->name, write->name, write->name_length);
    }
    return entry->part;
}
