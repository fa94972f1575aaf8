/* Comparing registers both ways: what the trace writes, and what only the simulator does. */
#include "sim/trace/check/lockstep.h"

#define A64_PSTATE_BITS UINT32_C(0xf00003df)
#define AARCH32_PSTATE_BITS UINT32_C(0xf80f03ff)
#define PAR_ATTRIBUTES UINT64_C(0xffff000000000ffe) /* which are the device's choice */

enum { SP32 = 13, LR32 = 14, FIRST_BANKED = 8 };

static const char unwritten_by_trace[] = "halfstep writes it, and the trace does not";

/* Bits such as PAN and SSBS depend on the device's features, and only some producers follow an IT block. */
static uint32_t pstate_bits(const Lockstep *lockstep, unsigned mode)
{
    if (lockstep->is_m_profile)
        return PSTATE_APSR;
    if (lockstep->dialect == DIALECT_HALFSTEP)
        return UINT32_MAX;
    if (!(mode & PSTATE_AARCH32))
        return A64_PSTATE_BITS | (lockstep->dialect == DIALECT_QEMU ? PSTATE_IL : 0);
    return AARCH32_PSTATE_BITS | (lockstep->dialect == DIALECT_QEMU ? PSTATE_IT : 0);
}

/* The bits of the register that the write gives, placed as `*value` is: as in the whole register. */
static Bits place_write(const Lockstep *lockstep, const TraceWrite *write, RegisterPart part, unsigned mode,
                        Bits *value)
{
    Bits whole = part_mask(part), mask = write->given << 8 * part.offset & whole;
    *value = write->value << 8 * part.offset & whole;
    if (part.id == HALFSTEP_PSTATE)
        return mask & pstate_bits(lockstep, mode);
    return part.clears_rest && part.id <= HALFSTEP_SP && mask == whole ? UINT64_MAX : mask;
}

static unsigned words_of(Bits mask)
{
    unsigned words = 0;
    for (unsigned i = 0; i < 4; i++)
        words |= ((uint32_t)(mask >> 32 * i) != 0) << i;
    return words;
}

static Bits mask_of_words(unsigned words)
{
    Bits mask = 0;
    for (unsigned i = 0; i < 4; i++)
        mask |= (Bits)(words >> i & 1 ? UINT32_MAX : 0) << 32 * i;
    return mask;
}

static inline void set_member(RegisterSet *set, int id, Bits mask, bool member)
{
    if (!mask)
        return;
    if (id <= HALFSTEP_SP) {
        set->general = (set->general & ~(1u << id)) | (uint32_t)member << id;
    } else if (is_vector_id(id)) {
        unsigned n = id - HALFSTEP_V0;
        uint64_t words = (uint64_t)words_of(mask) << n % 16 * 4;
        set->vector[n / 16] = (set->vector[n / 16] & ~words) | (member ? words : 0);
    } else if (id == HALFSTEP_PSTATE) {
        set->pstate = member;
    } else if (id <= HALFSTEP_FPSCR) {
        set->fpsr = id != HALFSTEP_FPCR ? member : set->fpsr;
        set->fpcr = id != HALFSTEP_FPSR ? member : set->fpcr;
    }
}

/* The bits of a register that the simulator's step wrote. */
static Bits written_bits(const HalfstepStep *step, int id)
{
    bool written = false;
    if (is_vector_id(id))
        return mask_of_words(vector_words(step->vector_written, id));
    if (id == HALFSTEP_PSTATE && !step->wrote_pstate)
        return step->branched ? PSTATE_T : 0;
    if (id <= HALFSTEP_SP)
        written = step->general_written >> id & 1;
    else if (id == HALFSTEP_PSTATE)
        written = true;
    else if (id <= HALFSTEP_FPSCR) /* another input might have raised another flag */
        written = step->wrote_fpsr || step->wrote_fpcr || step->vector_read[0] || step->vector_read[1];
    for (unsigned i = 0; i < step->system_write_count; i++)
        written |= step->system_writes[i] == id;
    return written ? ~(Bits)0 : 0;
}

static Bits unknown_bits(const Lockstep *lockstep, int id)
{
    if (is_vector_id(id))
        return mask_of_words(vector_words(lockstep->unknown.vector, id));
    if (id == HALFSTEP_PSTATE)
        return (lockstep->unknown.pstate && !lockstep->step->wrote_pstate ? PSTATE_APSR : 0) |
               (lockstep->knows_controls ? 0 : ~PSTATE_APSR);
    return id <= HALFSTEP_SP && lockstep->unknown.general >> id & 1 ? ~(Bits)0 : 0;
}

static Bits ignored_bits(const Lockstep *lockstep, int id, unsigned mode)
{
    if (id < CORE_ID_LIMIT)
        return lockstep->ignore->masks[mode >= PSTATE_AARCH32][id];
    const char *name = halfstep_register_name(lockstep->machine, id);
    if (ignores_system_register(lockstep->ignore, name))
        return ~(Bits)0;
    return name && starts_with(name, "par") && lockstep->dialect != DIALECT_HALFSTEP ? PAR_ATTRIBUTES : 0;
}

static bool is_banked_name(const char *name)
{
    return name &&
           (starts_with(name, "sp_") || starts_with(name, "lr_") || (*name == 'r' && is_digit(name[1])));
}

/* Where QEMU is known to give other bits than the architecture or halfstep's processors do. */
static Bits qemu_quirks(const Lockstep *lockstep, int id)
{
    enum { SPSR_BTYPE = 0xc00, IFSR_DOMAIN = 0xf0 };
    const HalfstepStep *step = lockstep->step;
    if (lockstep->dialect != DIALECT_QEMU)
        return 0;
    if (id == HALFSTEP_PSTATE)
        return step->exception && mode_now(lockstep) < PSTATE_AARCH32 ? PSTATE_NZCV : 0;
    if (!written_bits(step, id))
        return 0;
    SystemRegisterKind read = step->size ? system_register_read(lockstep->decoded) : SYSTEM_REGISTER_NONE;
    return read == SYSTEM_REGISTER_SPSR ? SPSR_BTYPE : read == SYSTEM_REGISTER_IFSR ? IFSR_DOMAIN : 0;
}

/* A QEMU log shows a syndrome only when the handler reads it. A table that is not there reads here as
 * invalid, so ours is a translation fault where QEMU's is an external abort on the walk. */
static bool reads_abort_on_walk(Lockstep *lockstep, int id, Bits wrong)
{
    const HalfstepStep *step = lockstep->step;
    SystemRegisterKind read = step->size ? system_register_read(lockstep->decoded) : SYSTEM_REGISTER_NONE;
    bool reads_syndrome =
        read == SYSTEM_REGISTER_ESR || read == SYSTEM_REGISTER_DFSR || read == SYSTEM_REGISTER_IFSR;
    if (lockstep->dialect != DIALECT_QEMU || !lockstep->translates || !reads_syndrome ||
        !written_bits(step, id))
        return false;
    uint64_t ours = halfstep_get(lockstep->machine, id);
    if (step->isa == HALFSTEP_A64 ? (ours >> 26 & 0x3a) == 0x20 : ours >> 9 & 1)
        return (ours & 0x3c) == 4 && wrong == 0x10;
    return step->isa != HALFSTEP_A64 && (ours & 0x40d) == 5 && wrong == 9;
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
    return may_be_result && results_are_open(lockstep);
}

static void note_habits(Lockstep *lockstep, int id, Bits value, Bits mask)
{
    Habits *habits = &lockstep->habits;
    habits->sp |= id == HALFSTEP_SP;
    habits->fpsr |= id == HALFSTEP_FPSR || id == HALFSTEP_FPSCR;
    if (is_vector_id(id) && lockstep->dialect != DIALECT_RTL &&
        !((lockstep->before.values[id] ^ value) & mask))
        habits->unchanged_vectors |=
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
    lockstep->must_adopt |= wrong || write->unknown;
    note_habits(lockstep, id, value, mask);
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
        note_habits(lockstep, id, write->value << 8 * name->part.offset, part_mask(name->part));
    return true;
}

/* Our write, under `mask`, is not in the trace. */
static void report_unseen(Lockstep *lockstep, int id, Bits mask, bool is_omitted, bool logs_unchanged,
                          unsigned mode)
{
    bool was_known = id == HALFSTEP_PSTATE ? !lockstep->unknown.pstate : !(unknown_bits(lockstep, id) & mask);
    Bits before = id < CORE_ID_LIMIT ? lockstep->before.values[id] : 0;
    /* A base register that is written back does not depend on the data. */
    bool is_open = !(is_omitted && was_known && lockstep->step->access_count) && results_are_open(lockstep);
    set_member(&lockstep->unknown, id, mask, is_open && (is_omitted || !was_known));
    if (!(mask &= ~ignored_bits(lockstep, id, mode)))
        return;
    bool changed = (read_whole(lockstep->machine, id) ^ before) & mask;
    if (is_omitted) {
        tally(lockstep, TALLY_OMITTED_WRITES, 1);
    } else if (is_open && lockstep->dialect != DIALECT_HALFSTEP) {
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
    const Habits *habits = &lockstep->habits;
    bool is_own = lockstep->dialect == DIALECT_HALFSTEP, aarch32 = mode & PSTATE_AARCH32;
    uint32_t general = step->general_written & ~seen->general;
    if (mode != mode_before(lockstep) &&
        !(is_own && step->exception)) /* the write may have gone to another bank */
        general &= aarch32 ? (1u << FIRST_BANKED) - 1 : ~(1u << HALFSTEP_SP);
    for (; general; general &= general - 1) {
        int id = __builtin_ctz(general);
        bool is_omitted = lockstep->dialect == DIALECT_GEM5 && id == HALFSTEP_SP && !habits->sp;
        report_unseen(lockstep, id, aarch32 ? UINT32_MAX : UINT64_MAX, is_omitted,
                      lockstep->dialect != DIALECT_RTL, mode);
    }
    uint64_t vector[2] = {step->vector_written[0] & ~seen->vector[0],
                          step->vector_written[1] & ~seen->vector[1]};
    for (int id = HALFSTEP_V0; id < CORE_ID_LIMIT && vector[0] | vector[1]; id++)
        if (vector_words(vector, id))
            report_unseen(lockstep, id, mask_of_words(vector_words(vector, id)), false,
                          is_own || (habits->unchanged_vectors && !vector_words(seen->vector, id)), mode);
    if (step->wrote_pstate && !seen->pstate)
        report_unseen(lockstep, HALFSTEP_PSTATE,
                      lockstep->knows_controls ? pstate_bits(lockstep, mode) & ~PSTATE_T : PSTATE_APSR, false,
                      is_own || always_logs_flags(lockstep), mode);
    if (step->wrote_fpsr && !seen->fpsr)
        report_unseen(lockstep, aarch32 ? HALFSTEP_FPSCR : HALFSTEP_FPSR, UINT32_MAX, !habits->fpsr, is_own,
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

void adopt_registers(Lockstep *lockstep)
{
    /* PSTATE comes first, as it gives the other names their meaning. */
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned i = 0; i < lockstep->trace.write_count; i++) {
            const TraceWrite *write = &lockstep->trace.writes[i];
            unsigned mode = mode_now(lockstep);
            RegisterPart part = resolve_name(&lockstep->names, lockstep->machine, write, mode);
            if (part.id == NO_REGISTER || part.id == HALFSTEP_PC || (part.id == HALFSTEP_PSTATE) == pass)
                continue;
            Bits value, mask = place_write(lockstep, write, part, mode, &value);
            if ((read_whole(lockstep->machine, part.id) ^ value) & mask)
                write_bits(lockstep->machine, part.id, value, mask);
            set_member(&lockstep->unknown, part.id, mask, false);
            set_member(&lockstep->unknown, part.id, write->unknown << 8 * part.offset & part_mask(part),
                       true);
            lockstep->knows_controls |= part.id == HALFSTEP_PSTATE && (mask & PSTATE_MODE);
        }
    }
    lockstep->must_adopt = true;
}

void undo_registers(Lockstep *lockstep)
{
    const Bits *before = lockstep->before.values;
    halfstep_set(lockstep->machine, HALFSTEP_PSTATE, (uint64_t)before[HALFSTEP_PSTATE]);
    for (int id = 0; id < CORE_ID_LIMIT; id++)
        if ((id <= HALFSTEP_FPSCR || is_vector_id(id)) && id != HALFSTEP_PC &&
            halfstep_register_name(lockstep->machine, id) && read_whole(lockstep->machine, id) != before[id])
            write_bits(lockstep->machine, id, before[id], ~(Bits)0);
    halfstep_set(lockstep->machine, HALFSTEP_PC, lockstep->executed.address);
}

void remember_registers(Lockstep *lockstep)
{
    HalfstepMachine *machine = lockstep->machine;
    const HalfstepStep *step = lockstep->step;
    Bits *values = lockstep->before.values;
    unsigned mode = mode_before(lockstep);
    if (step->wrote_pstate ||
        (step->isa != HALFSTEP_A64 && (step->branched || step->pstate & PSTATE_IT ||
                                       has_class(lockstep->decoded, HALFSTEP_CLASS_IF_THEN))))
        values[HALFSTEP_PSTATE] = halfstep_get(machine, HALFSTEP_PSTATE);
    if (lockstep->must_adopt || lockstep->is_open || mode != mode_before(lockstep)) {
        core_state_read(&lockstep->before, machine);
        return;
    }
    for (uint32_t general = step->general_written; general; general &= general - 1)
        values[__builtin_ctz(general)] = halfstep_get(machine, __builtin_ctz(general));
    uint64_t vectors[2] = {step->vector_written[0], step->vector_written[1]};
    for (int id; (id = take_vector(vectors));)
        halfstep_get_vector(machine, id, &values[id]);
    if (step->wrote_fpcr)
        values[HALFSTEP_FPCR] = halfstep_get(machine, HALFSTEP_FPCR);
    if (step->wrote_fpsr || step->wrote_fpcr) {
        values[HALFSTEP_FPSR] = halfstep_get(machine, HALFSTEP_FPSR);
        values[HALFSTEP_FPSCR] = values[HALFSTEP_FPSR] | values[HALFSTEP_FPCR];
    }
}
