/* From a register's name in a trace to the simulator's register. */
#pragma once

#include "sim/trace/read/step.h"

enum { NO_REGISTER = -1, NAME_CACHE_BITS = 11 };

typedef enum Plainly { NOT_PLAIN, PLAIN_GENERAL, PLAIN_VECTOR, PLAIN_STATUS } Plainly;

typedef struct CachedName {
    char name[MAX_NAME_BYTES];
    uint8_t mode;
    RegisterPart part;
    uint8_t plainly; /* unless NOT_PLAIN, the name is of exactly the bytes of `part` */
    uint64_t bits;   /* and these are its bits in a RegisterSet's word of that kind */
} CachedName;

/* Starts zeroed. */
typedef struct NameCache {
    CachedName entries[1 << NAME_CACHE_BITS];
    bool is_secure; /* so that SCTLR_S is the register, and SCTLR_NS is not */
} NameCache;

void look_up_name(CachedName *entry, const NameCache *cache, HalfstepMachine *machine,
                  const TraceWrite *write, unsigned mode);

static inline const CachedName *cached_name(NameCache *cache, HalfstepMachine *machine,
                                            const TraceWrite *write, unsigned mode)
{
    uint64_t start = peek_bytes(write->name),
             hash = (start + ((uint64_t)mode << 32) + write->name_length) * UINT64_C(0x9e3779b97f4a7c15);
    CachedName *entry = &cache->entries[hash >> (64 - NAME_CACHE_BITS)];
    if (peek_bytes(entry->name) != start || entry->mode != mode ||
        (write->name_length >= 8 && strcmp(entry->name, write->name) != 0))
        look_up_name(entry, cache, machine, write, mode);
    return entry;
}

/* What a name means in a mode, as numbered in PSTATE. The id is NO_REGISTER if the simulator lacks it. */
static inline RegisterPart resolve_name(NameCache *cache, HalfstepMachine *machine, const TraceWrite *write,
                                        unsigned mode)
{
    return cached_name(cache, machine, write, mode)->part;
}
