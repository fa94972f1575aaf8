/* The state of a lockstep check. The simulator runs on a bare board, and takes one step for each step of the
 * trace. */
#pragma once

#include "sim/trace/findings/findings.h"
#include "sim/trace/lockstep/decode_cache.h"
#include "sim/trace/lockstep/known_memory.h"
#include "sim/trace/lockstep/names.h"

enum { RECENT_RING = 8, MAX_CARRIED = 16 };

/* Registers, as in a HalfstepStep. */
typedef struct RegisterSet {
    uint32_t general;
    uint64_t vector[2];
    bool pstate, fpsr, fpcr;
} RegisterSet;

/* What the trace has shown that it records. Until then, a dialect that may leave it out is excused. */
typedef struct ProducerTraits {
    bool sp, fpsr, skips, unchanged_vectors, physical;
} ProducerTraits;

typedef struct Lockstep {
    Check *check;
    HalfstepMachine *machine;
    const Ignore *ignore;
    Dialect dialect;
    TraceReader *reader;

    /* The current step. */
    TraceStep trace;
    const HalfstepStep *step;
    Executed executed;
    const DecodedOpcode *decoded; /* of `executed` */
    CoreState before;
    Divergence divergence;
    bool must_resync; /* some value of the trace is not the simulator's */
    RegisterSet unknown_before;
    bool asked_if_unknown, has_unknown_results;
    uint64_t changed_load_line; /* of a load that was taken for a device's because its value had changed */

    RegisterSet unknown; /* `pstate` stands for the flags */
    bool knows_controls; /* the rest of PSTATE */
    bool is_m_profile;
    uint64_t entry;            /* of the program */
    bool translates, uses_mmu; /* the simulator has an MMU; the trace has turned one on */
    const char *why_untranslated;
    bool has_translated; /* the simulator has no MMU, and some physical address was not the virtual one */
    bool has_taken_exception;
    bool return_is_uncertain; /* QEMU took an exception, and did not say what it saved */
    uint32_t banks_visited;
    ProducerTraits traits;
    uint8_t system_written[SYSTEM_KEY_LIMIT / 8];
    TraceWrite carried[MAX_CARRIED]; /* RTL's records that may belong to the next instruction */
    unsigned carried_count;
    Executed recent[RECENT_RING];
    uint64_t recent_count;
    NameCache names;
    DecodeCache decode_cache;
    KnownMemory memory;
} Lockstep;

static inline void tally(Lockstep *lockstep, Tally which, uint64_t count)
{
    lockstep->check->tallies[which] += count;
}

static inline unsigned mode_before(const Lockstep *lockstep)
{
    return lockstep->before.values[HALFSTEP_PSTATE] & PSTATE_MODE;
}

static inline unsigned mode_now(const Lockstep *lockstep)
{
    return halfstep_get(lockstep->machine, HALFSTEP_PSTATE) & PSTATE_MODE;
}

/* False if the simulator's step was no instruction, but an interrupt or a failed fetch. */
static inline bool step_has_class(const Lockstep *lockstep, HalfstepClass wanted)
{
    return lockstep->step->size && has_class(lockstep->decoded, wanted);
}

static inline bool step_aborted(const HalfstepStep *step)
{
    HalfstepException taken = halfstep_step_exception(step);
    return taken == HALFSTEP_EXCEPTION_DATA_ABORT || taken == HALFSTEP_EXCEPTION_PREFETCH_ABORT;
}
