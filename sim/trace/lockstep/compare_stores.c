#include "sim/trace/lockstep/compare_stores.h"

#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/accesses.h"
#include "sim/trace/lockstep/translation.h"
#include "sim/trace/lockstep/unknown_results.h"

/* Whether a store may be of a register whose value the trace has not given. */
static bool stores_unknown_value(Lockstep *lockstep, const HalfstepAccess *store)
{
    const HalfstepStep *step = lockstep->step;
    if (!has_unknown_inputs(lockstep) || step->vector_read[0] || step->vector_read[1])
        return results_are_unknown(lockstep);
    for (uint32_t set = step->general_read & lockstep->unknown_before.general; set; set &= set - 1)
        if (!((lockstep->before.values[__builtin_ctz(set)] ^ store->value) & byte_mask(store->size)))
            return results_are_unknown(lockstep);
    return false;
}

/* An unknown input may move the stores, but cannot change how much is stored. */
static bool stores_may_differ(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    const HalfstepStep *step = lockstep->step;
    if (step_without_abort(lockstep))
        return true;
    int surplus = 0;
    for (unsigned i = 0; i < trace->access_count; i++)
        surplus += trace->accesses[i].is_write ? __builtin_popcount(trace->accesses[i].accessed) : 0;
    for (unsigned i = 0; i < step->access_count; i++)
        surplus -= step->accesses[i].is_write ? step->accesses[i].size : 0;
    bool is_conditional = step->skipped || trace->instruction.skipped;
    return (!surplus || is_conditional || !has_unknown_inputs(lockstep)) && results_are_unknown(lockstep);
}

SELDOM static void compare_store(Lockstep *lockstep, const TraceAccess *store)
{
    uint8_t ours[16];
    bool differs = false, is_stray = false;
    unsigned compared = 0;
    const HalfstepAccess *own = NULL;
    memcpy(ours, store->bytes, sizeof ours);
    for (unsigned set = store->accessed; set; set &= set - 1) {
        unsigned i = __builtin_ctz(set);
        uint64_t address = store->address + i;
        if (!own || address - own->address >= own->size)
            own = find_in_step(lockstep->step, address, true);
        uint8_t byte = own ? (uint8_t)(own->value >> 8 * (address - own->address)) : 0;
        bool is_given = store->given >> i & 1, agrees = own && is_given && byte == store->bytes[i];
        lockstep->must_resync |= !agrees;
        if (address_is_ignored(lockstep, address)) {
            tally(lockstep, TALLY_IGNORED, set == store->accessed);
        } else if (agrees) {
            compared++;
        } else if (!own) {
            is_stray |= !stores_may_differ(lockstep);
        } else if (is_given && !stores_unknown_value(lockstep, own)) {
            compared++;
            differs = true;
            ours[i] = byte;
        }
    }
    tally(lockstep, TALLY_STORED_BYTES, compared);
    if (is_stray)
        add_access_difference(lockstep, DIFFERENT_STORE, store->line,
                              store->address + __builtin_ctz(store->accessed),
                              "the trace writes it, and halfstep does not");
    else if (differs)
        add_access_values(lockstep, store, ours, "");
}

static bool is_in_trace(const Lockstep *lockstep, const HalfstepAccess *store)
{
    for (unsigned offset = 0, i; offset < store->size; offset++) {
        const TraceAccess *shown = find_in_trace(&lockstep->trace, store->address + offset, true, &i);
        if (shown)
            offset += __builtin_ctz(~((unsigned)shown->accessed >> i)) - 1;
        else if (!address_is_ignored(lockstep, store->address + offset))
            return false;
    }
    return true;
}

SELDOM static void report_unseen_store(Lockstep *lockstep, const HalfstepAccess *store)
{
    bool is_omitted = lockstep->dialect == DIALECT_QEMU ||
                      (is_dc_zva(lockstep->decoded) && lockstep->dialect != DIALECT_HALFSTEP);
    bool is_sure = is_omitted && !has_unknown_inputs(lockstep);
    for (unsigned i = 0; i < store->size; i++)
        known_memory_set(&lockstep->memory, physical_byte(lockstep, store->address, store->physical, i),
                         (uint8_t)(store->value >> 8 * i), is_sure ? BYTE_CERTAIN : BYTE_STALE);
    if (is_omitted) {
        tally(lockstep, TALLY_OMITTED_WRITES, 1);
        if (lockstep->has_translated)
            known_memory_forget(&lockstep->memory, 0, UINT64_MAX);
    } else if (!stores_may_differ(lockstep)) {
        /* If the trace has stored somewhere else, that record is the better place to look. */
        uint64_t line = lockstep->executed.line;
        for (unsigned i = 0; i < lockstep->divergence.difference_count; i++)
            if (lockstep->divergence.differences[i].kind == DIFFERENT_STORE)
                line = lockstep->divergence.differences[i].line;
        Difference *difference = add_access_difference(lockstep, DIFFERENT_STORE, line, store->address,
                                                       "halfstep writes it, and the trace does not");
        difference->actual = store->value;
        difference->size = store->size;
        difference->is_unwritten = true;
    }
}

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
        if (own->is_write != shown->is_write)
            return false;
        if (!own->is_write)
            continue;
        unsigned size = plain_size(shown);
        if (!size || own->address != shown->address || own->size != size ||
            own->value << (64 - 8 * size) != low_bytes(shown->bytes, size))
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

void compare_stores(Lockstep *lockstep)
{
    if (accesses_correspond(lockstep))
        return;
    const HalfstepStep *step = lockstep->step;
    TraceStep *trace = &lockstep->trace;
    for (TraceAccess *access = trace->accesses; access < trace->accesses + trace->access_count; access++) {
        if (access->is_write && lockstep->dialect == DIALECT_GEM5 && is_ldp(lockstep))
            access->accessed = access->given = 0; /* it logs LDP as a store */
        else if (access->is_write)
            compare_store(lockstep, access);
    }
    for (const HalfstepAccess *access = step->accesses; access < step->accesses + step->access_count;
         access++)
        if (access->is_write && !is_in_trace(lockstep, access))
            report_unseen_store(lockstep, access);
}
