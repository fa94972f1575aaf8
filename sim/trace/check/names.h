/* From a register's name in a trace to the simulator's register. */
#pragma once

#include "sim/trace/read/step.h"

enum { NO_REGISTER = -1, NAME_CACHE_ENTRIES = 512 };

typedef struct CachedName {
    char name[MAX_NAME_BYTES];
    bool aarch32;
    RegisterPart part;
    int live_id;         /* a banked register is this general one, */
    uint32_t live_modes; /* in the modes whose bits are set here */
} CachedName;

/* Starts zeroed. */
typedef struct NameCache {
    CachedName entries[NAME_CACHE_ENTRIES];
    bool is_secure; /* so that SCTLR_S is the register, and SCTLR_NS is not */
} NameCache;

/* What a name means in a mode, as numbered in PSTATE. The id is NO_REGISTER if the simulator lacks it. */
RegisterPart resolve_name(NameCache *cache, HalfstepMachine *machine, const TraceWrite *write, unsigned mode);
