#include "sim/trace/lockstep/compare_registers.h"

#include "sim/trace/lockstep/excuses.h"
#include "sim/trace/lockstep/omissions.h"
#include "sim/trace/lockstep/register_bits.h"
#include "sim/trace/lockstep/unknown_results.h"
#include "sim/trace/lockstep/unseen_writes.h"

enum { SP32 = 13, LR32 = 14 };

/* A producer that gives a system register's initial value, and logs any write to one, logs those to it. */
SELDOM static void note_first_system_write(Lockstep *lockstep)
{
    lockstep->traits.system_writes = true;
    for (int id = HALFSTEP_SYSTEM; id < halfstep_register_limit(); id++)
        if (system_state(lockstep, id)->is_in_initial_state)
            note_kind_shown(lockstep, kind_of_register(id));
}

static void note_traits(Lockstep *lockstep, int id, Bits value, Bits mask)
{
    note_kind_shown(lockstep, kind_of_register(id));
    if (is_vector_id(id) && !logs_only_changes(lockstep) && !((lockstep->before.values[id] ^ value) & mask))
        lockstep->traits.unchanged_vectors |=
            vector_words(lockstep->step->vector_written, id) && !unknown_bits(lockstep, id);
}

/* Some cores log a register before the instruction that writes it. */
static bool carry_over(Lockstep *lockstep, const TraceWrite *write, int id, const RegisterSet *seen)
{
    bool is_spoken_for = id <= HALFSTEP_SP ? seen->general >> id & 1 : id == HALFSTEP_PSTATE && seen->pstate;
    if (lockstep->dialect != DIALECT_RTL || write->line < lockstep->executed.line ||
        !lockstep->trace.next.line || lockstep->carried_count == MAX_CARRIED ||
        (written_bits(lockstep->step, id) && !is_spoken_for) || lockstep->step->semihosting)
        return false;
    lockstep->carried[lockstep->carried_count++] = *write;
    return true;
}

/* The bits that the simulator has changed, and that every record of the step shows as untouched. */
static Bits changes_under_dashes(Lockstep *lockstep, RegisterPart part, unsigned mode)
{
    const TraceStep *trace = &lockstep->trace;
    Bits changed = (read_whole(lockstep->machine, part.id) ^ lockstep->before.values[part.id]) &
                   part_mask(part) & written_bits(lockstep->step, part.id) &
                   ~ignored_bits(lockstep, part.id, mode);
    if (part.id == HALFSTEP_PSTATE)
        changed &= pstate_bits(lockstep, mode);
    for (const TraceWrite *write = trace->writes; changed && write < trace->writes + trace->write_count;
         write++) {
        RegisterPart other = resolve_name(&lockstep->names, lockstep->machine, write, mode);
        if (other.id == part.id)
            changed &= ~((write->given | write->unknown) << 8 * other.offset & part_mask(other));
    }
    return changed && !results_are_unknown(lockstep) ? changed : 0;
}

/* Adds to `seen` what a record accounts for. `mask` has its bits that are given or X. */
static void note_seen(Lockstep *lockstep, RegisterPart part, Bits mask, unsigned mode, RegisterSet *seen)
{
    int id = part.id;
    if (!mask) { /* dashes alone stand for a value that was not to be had */
        set_member(seen, id, ~(Bits)0, true);
        if (written_bits(lockstep->step, id) & ~ignored_bits(lockstep, id, mode))
            tally_doubt(lockstep, TALLY_OMITTED_WRITES, lockstep->executed.line, "");
        if (written_bits(lockstep->step, id) && id < CORE_ID_LIMIT)
            set_member(&lockstep->unknown, id, part_mask(part), result_is_unknown(lockstep, id));
        return;
    }
    Bits lost =
        id < CORE_ID_LIMIT && part_mask(part) & ~mask ? changes_under_dashes(lockstep, part, mode) : 0;
    /* "S0" stands for all of V0 when the rest has been cleared. */
    if (part.clears_rest && !(read_whole(lockstep->machine, id) & ~part_mask(part)))
        mask = ~(Bits)0;
    set_member(seen, id, is_vector_id(id) ? mask & ~mask_of_words(words_of(lost)) : lost ? 0 : mask, true);
    set_member(&lockstep->unknown, id, mask, false);
}

static void register_differs(Lockstep *lockstep, const TraceWrite *write, int id, Bits value, Bits mask,
                             bool is_unknown, unsigned mode)
{
    Bits left_out = ignored_bits(lockstep, id, mode) | (is_status_id(id) ? unknown_bits(lockstep, id) : 0);
    Difference *difference = divergence_add_register(&lockstep->divergence, lockstep->machine, write->line,
                                                     id, value, mask & ~left_out);
    difference->is_unwritten = is_unknown;
    if (is_unknown)
        snprintf(difference->note, sizeof difference->note, "%s", unknown_value_note);
    else if (!written_bits(lockstep->step, id))
        strcpy(difference->note, "the trace changes it, and halfstep does not write it");
}

SELDOM static void compare_write(Lockstep *lockstep, TraceWrite *write, unsigned mode, RegisterSet *seen)
{
    RegisterPart part = resolve_name(&lockstep->names, lockstep->machine, write, mode);
    int id = part.id;
    if (id == NO_REGISTER && !lockstep->ignore->all_system) {
        tally_doubt(lockstep, TALLY_UNKNOWN_REGISTERS, write->line, write->name);
        return;
    }
    if (id == NO_REGISTER || id == HALFSTEP_PC) {
        tally(lockstep, id == NO_REGISTER ? TALLY_IGNORED : TALLY_OTHER_LINES, 1);
        return;
    }
    Bits value, mask = place_write(lockstep, write, part, mode, &value);
    Bits unknown = write->unknown ? place_unknown(lockstep, write, part, mode) : 0;
    Bits wrong = ((read_whole(lockstep->machine, id) ^ value) & mask) | unknown;
    if (wrong && carry_over(lockstep, write, id, seen)) {
        write->given = write->unknown = 0;
        return;
    }
    bool is_compared = (mask || unknown) && !(wrong && is_excused(lockstep, write, id, wrong, unknown, mode));
    if (is_compared)
        tally(lockstep, is_status_id(id) ? TALLY_FLAGS : TALLY_REGISTERS, 1);
    if (is_compared && wrong)
        register_differs(lockstep, write, id, value, mask | unknown,
                         unknown != unknown_from_before(lockstep, id, unknown), mode);
    lockstep->must_resync |=
        wrong || (is_status_id(id) && (lockstep->unknown_apsr || lockstep->unknown_fpscr));
    if (id >= HALFSTEP_SYSTEM && mask)
        system_state(lockstep, id)->knowledge = VALUE_KNOWN;
    if (id >= HALFSTEP_SYSTEM && !lockstep->traits.system_writes && written_bits(lockstep->step, id))
        note_first_system_write(lockstep);
    note_traits(lockstep, id, value, mask);
    note_seen(lockstep, part, mask | unknown, mode, seen);
    lockstep->knows_controls |= id == HALFSTEP_PSTATE && (mask & PSTATE_MODE);
}

/* The usual case, in short: the whole of a register that the trace has shown before, with the right value. */
static inline bool agrees_plainly(Lockstep *lockstep, const TraceWrite *write, unsigned mode,
                                  RegisterSet *seen)
{
    const CachedName *name = cached_name(&lockstep->names, lockstep->machine, write, mode);
    const RegisterSet *unknown = &lockstep->unknown;
    int id = name->part.id;
    if (~write->given || name->plainly == NOT_PLAIN)
        return false;
    if (name->plainly == PLAIN_GENERAL) {
        if (write->value != halfstep_get(lockstep->machine, id) || unknown->general & name->bits)
            return false;
        seen->general |= name->bits;
        tally(lockstep, TALLY_REGISTERS, 1);
    } else if (name->plainly == PLAIN_VECTOR) {
        bool is_upper = id >= HALFSTEP_V0 + 16;
        Bits value;
        halfstep_get_vector(lockstep->machine, id, &value);
        if (name->part.size < sizeof value)
            value = value >> 8 * name->part.offset & byte_mask(name->part.size);
        if (write->value != value || unknown->vector[is_upper] & name->bits)
            return false;
        seen->vector[is_upper] |= name->bits;
        tally(lockstep, TALLY_REGISTERS, 1);
    } else {
        if (write->value != halfstep_get(lockstep->machine, id) || lockstep->unknown_apsr ||
            lockstep->unknown_fpscr ||
            (id == HALFSTEP_PSTATE && (unknown->pstate || !lockstep->knows_controls)))
            return false;
        set_member(seen, id, 1, true);
        tally(lockstep, TALLY_FLAGS, 1);
    }
    if (lockstep->dialect != DIALECT_HALFSTEP)
        note_traits(lockstep, id, write->value << 8 * name->part.offset, part_mask(name->part));
    return true;
}

/* A bank that the trace enters for the first time holds values that it has not shown. */
SELDOM static void enter_bank(Lockstep *lockstep, unsigned mode)
{
    bool aarch32 = mode & PSTATE_AARCH32;
    unsigned from = mode_before(lockstep);
    lockstep->banks_visited |= 1u << from;
    if (lockstep->dialect == DIALECT_HALFSTEP || lockstep->banks_visited >> mode & 1)
        return;
    uint32_t banked = !aarch32 ? 1u << HALFSTEP_SP : mode == MODE_FIQ ? 0x7f00 : 1u << SP32 | 1u << LR32;
    lockstep->unknown.general |= banked & ~(aarch32 && lockstep->step->exception ? 1u << LR32 : 0);
}

SELDOM static void take_carried_writes(Lockstep *lockstep)
{
    TraceStep *trace = &lockstep->trace;
    unsigned count = lockstep->carried_count;
    lockstep->carried_count = 0;
    if (trace->write_count + count > MAX_TRACE_WRITES)
        return;
    memmove(trace->writes + count, trace->writes, trace->write_count * sizeof *trace->writes);
    memcpy(trace->writes, lockstep->carried, count * sizeof *trace->writes);
    trace->write_count += count;
}

void compare_registers(Lockstep *lockstep)
{
    TraceStep *trace = &lockstep->trace;
    unsigned mode = lockstep->step->wrote_pstate ? mode_now(lockstep) : mode_before(lockstep);
    RegisterSet seen = {0};
    if (mode != mode_before(lockstep))
        enter_bank(lockstep, mode);
    if (lockstep->carried_count)
        take_carried_writes(lockstep);
    for (unsigned i = 0; i < trace->write_count; i++)
        if (!agrees_plainly(lockstep, &trace->writes[i], mode, &seen))
            compare_write(lockstep, &trace->writes[i], mode, &seen);
    const HalfstepStep *step = lockstep->step;
    bool has_unseen = (step->general_written & ~seen.general) | (step->vector_written[0] & ~seen.vector[0]) |
                      (step->vector_written[1] & ~seen.vector[1]) | (step->wrote_pstate & !seen.pstate) |
                      (step->wrote_fpsr & !seen.fpsr) | step->wrote_fpcr | step->system_write_count;
    if (has_unseen)
        find_unseen_writes(lockstep, &seen, mode);
}
