#include "sim/trace/lockstep/compare_accesses.h"

#include "sim/trace/lockstep/accesses.h"
#include "sim/trace/lockstep/compare_loads.h"
#include "sim/trace/lockstep/compare_stores.h"
#include "sim/trace/lockstep/omissions.h"

/* The usual case: the trace has the simulator's accesses, one for one. */
static bool accesses_correspond(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    unsigned stored = 0;
    if (step->access_count != lockstep->trace.access_count || lockstep->ignore->data.count)
        return false;
    for (unsigned i = 0; i < step->access_count; i++) {
        const HalfstepAccess *own = &step->accesses[i];
        const TraceAccess *shown = &lockstep->trace.accesses[i];
        if (own->is_write != shown->is_write || own->address != shown->address ||
            shown->accessed != (1u << own->size) - 1)
            return false;
        if (!own->is_write)
            continue;
        if (shown->given != shown->accessed ||
            own->value << (64 - 8 * own->size) != low_bytes(shown->bytes, own->size))
            return false;
        stored += own->size;
    }
    tally(lockstep, TALLY_STORED_BYTES, stored);
    return true;
}

static bool is_ldp(const Lockstep *lockstep)
{
    const DecodedOpcode *decoded = lockstep->decoded;
    return lockstep->step->isa == HALFSTEP_A64 && step_has_class(lockstep, HALFSTEP_CLASS_PAIR) &&
           !has_class(decoded, HALFSTEP_CLASS_STORE) && !has_class(decoded, HALFSTEP_CLASS_EXCLUSIVE);
}

void compare_accesses(Lockstep *lockstep)
{
    TraceStep *trace = &lockstep->trace;
    if (accesses_correspond(lockstep)) {
        if (is_dc_zva(lockstep->decoded))
            note_kind_shown(lockstep, KIND_ZEROED_BLOCK);
        return;
    }
    bool shows_no_reads = is_from_qemu(lockstep);
    if (lockstep->dialect == DIALECT_GEM5 && is_ldp(lockstep)) { /* it logs LDP as a store */
        shows_no_reads = true;
        for (TraceAccess *access = trace->accesses; access < trace->accesses + trace->access_count; access++)
            if (access->is_write)
                access->accessed = access->given = 0;
    }
    compare_stores(lockstep);
    find_stray_loads(lockstep);
    if (!shows_no_reads)
        find_unseen_loads(lockstep);
}
