#include "sim/trace/lockstep/compare_registers.h"

#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/qemu_log.h"
#include "sim/trace/lockstep/register_bits.h"
#include "sim/trace/lockstep/unknown_results.h"

enum { SP32 = 13, LR32 = 14, FIRST_BANKED = 8 };

static const char unwritten_by_trace[] = "halfstep writes it, and the trace does not";

static bool is_banked_name(const char *name)
{
    return name &&
           (starts_with(name, "sp_") || starts_with(name, "lr_") || (*name == 'r' && is_digit(name[1])));
}

/* A load of several registers that aborts leaves them UNKNOWN, but for those that give its address. */
static bool is_spoiled_by_abort(Lockstep *lockstep, int id)
{
    const HalfstepStep *whole = step_without_abort(lockstep);
    if (whole && id <= HALFSTEP_SP)
        return (whole->general_written & ~whole->general_read) >> id & 1;
    return whole && is_vector_id(id) && vector_words(whole->vector_written, id);
}

/* Whether there is a good reason for the bits in `wrong` to differ. */
static bool is_excused(Lockstep *lockstep, int id, Bits wrong, unsigned mode)
{
    const HalfstepStep *step = lockstep->step;
    Bits written = written_bits(step, id);
    if (!written && is_spoiled_by_abort(lockstep, id)) {
        tally(lockstep, TALLY_SPOILED, 1);
        return true;
    }
    if (!(wrong &= ~(ignored_bits(lockstep, id, mode) | qemu_quirks(lockstep, id)))) {
        tally(lockstep, TALLY_IGNORED, 1);
        return true;
    }
    if (reads_abort_on_walk(lockstep, id, wrong)) {
        tally(lockstep, TALLY_ABORTS, 1);
        return true;
    }
    if (!(wrong &= ~(unknown_bits(lockstep, id) & ~(id == HALFSTEP_PSTATE ? 0 : written))))
        return true;
    if (id >= HALFSTEP_SYSTEM && !written && lockstep->dialect != DIALECT_HALFSTEP &&
        (mode == mode_before(lockstep) || !is_banked_name(halfstep_register_name(lockstep->machine, id)))) {
        tally(lockstep, TALLY_UNSPECIFIED, 1); /* the device's own affair, such as a timer's status */
        return true;
    }
    bool may_be_result = !(wrong & ~written) || step->skipped || (step->semihosting && id == HALFSTEP_X0);
    return may_be_result && results_are_unknown(lockstep);
}

static void note_traits(Lockstep *lockstep, int id, Bits value, Bits mask)
{
    ProducerTraits *traits = &lockstep->traits;
    traits->sp |= id == HALFSTEP_SP;
    traits->fpsr |= id == HALFSTEP_FPSR || id == HALFSTEP_FPSCR;
    if (is_vector_id(id) && lockstep->dialect != DIALECT_RTL &&
        !((lockstep->before.values[id] ^ value) & mask))
        traits->unchanged_vectors |=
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

SELDOM static void compare_write(Lockstep *lockstep, TraceWrite *write, unsigned mode, RegisterSet *seen)
{
    RegisterPart part = resolve_name(&lockstep->names, lockstep->machine, write, mode);
    int id = part.id;
    if (id == NO_REGISTER || id == HALFSTEP_PC) {
        tally(lockstep, id == NO_REGISTER ? TALLY_UNKNOWN_REGISTERS : TALLY_OTHER_LINES, 1);
        return;
    }
    Bits value, mask = place_write(lockstep, write, part, mode, &value);
    Bits actual = read_whole(lockstep->machine, id), wrong = (actual ^ value) & mask;
    if (wrong && carry_over(lockstep, write, id, seen)) {
        write->given = write->unknown = 0;
        return;
    }
    bool is_compared = mask && !(wrong && is_excused(lockstep, id, wrong, mode));
    if (is_compared)
        tally(lockstep, id >= HALFSTEP_PSTATE && id <= HALFSTEP_FPSCR ? TALLY_FLAGS : TALLY_REGISTERS, 1);
    if (is_compared && wrong) {
        Bits left_out =
            ignored_bits(lockstep, id, mode) | (id == HALFSTEP_PSTATE ? unknown_bits(lockstep, id) : 0);
        Difference *difference = divergence_add_register(&lockstep->divergence, lockstep->machine,
                                                         write->line, id, value, mask & ~left_out);
        if (!written_bits(lockstep->step, id))
            strcpy(difference->note, "the trace changes it, and halfstep does not write it");
    }
    lockstep->must_resync |= wrong || write->unknown;
    note_traits(lockstep, id, value, mask);
    /* "S0" stands for all of V0 when the rest has been cleared, and dashes for a value that was not to be
     * had. */
    Bits covered = (part.clears_rest && !(actual & ~part_mask(part))) || !(write->given | write->unknown)
                       ? ~(Bits)0
                       : mask | write->unknown << 8 * part.offset;
    set_member(seen, id, covered, true);
    set_member(&lockstep->unknown, id, mask ? covered : 0, false);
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
        if (write->value != halfstep_get(lockstep->machine, id) ||
            (id == HALFSTEP_PSTATE && (unknown->pstate || !lockstep->knows_controls)))
            return false;
        set_member(seen, id, 1, true);
        tally(lockstep, TALLY_FLAGS, 1);
    }
    if (lockstep->dialect != DIALECT_HALFSTEP)
        note_traits(lockstep, id, write->value << 8 * name->part.offset, part_mask(name->part));
    return true;
}

/* Our write, under `mask`, is not in the trace. */
static void report_unseen(Lockstep *lockstep, int id, Bits mask, bool is_omitted, bool logs_unchanged,
                          unsigned mode)
{
    bool was_known = id == HALFSTEP_PSTATE ? !lockstep->unknown.pstate : !(unknown_bits(lockstep, id) & mask);
    Bits before = id < CORE_ID_LIMIT ? lockstep->before.values[id] : 0;
    /* A base register that is written back does not depend on the data. */
    bool is_unknown =
        !(is_omitted && was_known && lockstep->step->access_count) && results_are_unknown(lockstep);
    set_member(&lockstep->unknown, id, mask, is_unknown && (is_omitted || !was_known));
    if (!(mask &= ~ignored_bits(lockstep, id, mode)))
        return;
    bool changed = (read_whole(lockstep->machine, id) ^ before) & mask;
    if (is_omitted) {
        tally(lockstep, TALLY_OMITTED_WRITES, 1);
    } else if (is_unknown && lockstep->dialect != DIALECT_HALFSTEP) {
        write_bits(lockstep->machine, id, before, mask);
    } else if (changed || logs_unchanged) {
        Difference *difference = divergence_add_register(&lockstep->divergence, lockstep->machine,
                                                         lockstep->executed.line, id, before, mask);
        snprintf(difference->note, sizeof difference->note, "%s%s", unwritten_by_trace,
                 lockstep->trace.is_last ? "; it ends here, and may be cut off" : "");
        difference->is_unwritten = true;
        /* The device may have missed the write, or only its log. */
        set_member(&lockstep->unknown, id, mask, changed);
    }
}

/* Producers differ over flags that stay as they were, but not after a comparison, or an addition or
 * subtraction without carry. */
static bool always_logs_flags(const Lockstep *lockstep)
{
    const DecodedOpcode *decoded = lockstep->decoded;
    bool adds = has_class(decoded, HALFSTEP_CLASS_ADD);
    if (lockstep->dialect == DIALECT_RTL || !has_class(decoded, HALFSTEP_CLASS_WRITES_FLAGS) ||
        !(adds || has_class(decoded, HALFSTEP_CLASS_LOGICAL)))
        return false;
    bool only_compares = !lockstep->step->general_written && !lockstep->step->branched;
    return only_compares || (adds && !has_class(decoded, HALFSTEP_CLASS_READS_FLAGS));
}

static bool trace_writes(Lockstep *lockstep, int id, unsigned mode)
{
    for (unsigned i = 0; i < lockstep->trace.write_count; i++)
        if (resolve_name(&lockstep->names, lockstep->machine, &lockstep->trace.writes[i], mode).id == id)
            return true;
    return false;
}

SELDOM static void find_unseen_writes(Lockstep *lockstep, const RegisterSet *seen, unsigned mode)
{
    const HalfstepStep *step = lockstep->step;
    const ProducerTraits *traits = &lockstep->traits;
    bool is_own = lockstep->dialect == DIALECT_HALFSTEP, aarch32 = mode & PSTATE_AARCH32;
    uint32_t general = step->general_written & ~seen->general;
    if (mode != mode_before(lockstep) &&
        !(is_own && step->exception)) /* the write may have gone to another bank */
        general &= aarch32 ? (1u << FIRST_BANKED) - 1 : ~(1u << HALFSTEP_SP);
    for (; general; general &= general - 1) {
        int id = __builtin_ctz(general);
        bool is_omitted = lockstep->dialect == DIALECT_GEM5 && id == HALFSTEP_SP && !traits->sp;
        report_unseen(lockstep, id, aarch32 ? UINT32_MAX : UINT64_MAX, is_omitted,
                      lockstep->dialect != DIALECT_RTL, mode);
    }
    uint64_t vector[2] = {step->vector_written[0] & ~seen->vector[0],
                          step->vector_written[1] & ~seen->vector[1]};
    for (int id = HALFSTEP_V0; id < CORE_ID_LIMIT && vector[0] | vector[1]; id++)
        if (vector_words(vector, id))
            report_unseen(lockstep, id, mask_of_words(vector_words(vector, id)), false,
                          is_own || (traits->unchanged_vectors && !vector_words(seen->vector, id)), mode);
    if (step->wrote_pstate && !seen->pstate)
        report_unseen(lockstep, HALFSTEP_PSTATE,
                      lockstep->knows_controls ? pstate_bits(lockstep, mode) & ~PSTATE_T : PSTATE_APSR, false,
                      is_own || always_logs_flags(lockstep), mode);
    if (step->wrote_fpsr && !seen->fpsr)
        report_unseen(lockstep, aarch32 ? HALFSTEP_FPSCR : HALFSTEP_FPSR, UINT32_MAX, !traits->fpsr, is_own,
                      mode);
    else if (step->wrote_fpcr && !seen->fpcr)
        report_unseen(lockstep, aarch32 ? HALFSTEP_FPSCR : HALFSTEP_FPCR, UINT32_MAX, false, is_own, mode);
    for (unsigned i = 0; i < step->system_write_count; i++) {
        int id = step->system_writes[i];
        if (halfstep_register_name(lockstep->machine, id) && !trace_writes(lockstep, id, mode))
            report_unseen(lockstep, id, UINT64_MAX, !is_own, true, mode);
    }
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
    if (has_unseen && lockstep->dialect != DIALECT_QEMU)
        find_unseen_writes(lockstep, &seen, mode);
}
