#include "sim/trace/lockstep/compare_mode.h"

#include "sim/trace/lockstep/unknown_results.h"

static bool is_at_level(unsigned mode, unsigned level)
{
    return exception_level(mode) == level ||
           (mode >= PSTATE_AARCH32 && exception_level(mode) == 1 && level == 3);
}

static bool modes_agree(TraceMode shown, unsigned ours)
{
    bool names_level = shown.number < PSTATE_AARCH32 && (shown.is_level_only || ours >= PSTATE_AARCH32);
    return names_level ? is_at_level(ours, shown.number / 4) : shown.number == ours;
}

/* gem5 writes a line once the instruction is complete, and so names the mode that it leads to. */
static bool names_next_mode(const Lockstep *lockstep)
{
    const DecodedOpcode *decoded = lockstep->decoded;
    const TraceStep *trace = &lockstep->trace;
    return lockstep->dialect == DIALECT_GEM5 &&
           (has_class(decoded, HALFSTEP_CLASS_EXCEPTION_RETURN) ||
            has_class(decoded, HALFSTEP_CLASS_SYSTEM_WRITE)) &&
           trace->instruction.mode.number == trace->next.mode.number &&
           trace->instruction.mode.security == trace->next.mode.security;
}

static const char *security_name(unsigned security)
{
    return security == SECURITY_SECURE ? "Secure" : "Non-secure";
}

static void mode_differs(Lockstep *lockstep, unsigned shown, unsigned ours)
{
    char names[2][MODE_NAME_BYTES];
    divergence_add_note(&lockstep->divergence, DIFFERENT_MODE, lockstep->executed.line, "mode",
                        "the trace executes it in %s, and halfstep in %s", name_mode(names[0], shown),
                        name_mode(names[1], ours));
}

SELDOM void compare_new_mode(Lockstep *lockstep)
{
    ModeState *state = &lockstep->mode;
    TraceMode shown = lockstep->trace.instruction.mode;
    unsigned ours = mode_before(lockstep);
    bool is_uncertain = state->is_uncertain;
    state->is_uncertain = false;
    if (exception_level(ours) > lockstep->top_level)
        lockstep->top_level = exception_level(ours);
    if (lockstep->is_m_profile || is_from_qemu(lockstep) ||
        lockstep->ignore->masks[ours >= PSTATE_AARCH32][HALFSTEP_PSTATE] & PSTATE_MODE)
        return;
    if (shown.number == UNKNOWN_MODE)
        divergence_add_note(&lockstep->divergence, DIFFERENT_MODE, lockstep->executed.line, "mode", "%s",
                            unknown_value_note);
    if (shown.number > PSTATE_MODE)
        return;
    if (!modes_agree(shown, ours) && is_uncertain) {
        write_bits(lockstep->machine, HALFSTEP_PSTATE, ours = shown.number, PSTATE_MODE);
        core_state_read(&lockstep->before, lockstep->machine);
    }
    if (exception_level(ours) < 3 && state->security == SECURITY_UNTOLD)
        state->security = shown.security;
    unsigned security = exception_level(ours) == 3 ? SECURITY_SECURE : state->security;
    if (modes_agree(shown, ours) && (shown.security == SECURITY_UNTOLD || shown.security == security))
        return;
    if (names_next_mode(lockstep))
        state->last_pair = 0;
    else if (!modes_agree(shown, ours))
        mode_differs(lockstep, shown.number, ours);
    else
        divergence_add_note(&lockstep->divergence, DIFFERENT_MODE, lockstep->executed.line, "security state",
                            "the trace executes it in %s state, and halfstep in %s state",
                            security_name(shown.security), security_name(security));
}

void note_security_control(Lockstep *lockstep, int id)
{
    enum { SCR_NS = 1 };
    const char *name = halfstep_register_name(lockstep->machine, id);
    if (!name || (strcmp(name, "scr_el3") != 0 && strcmp(name, "scr") != 0))
        return;
    bool is_non_secure = halfstep_get(lockstep->machine, id) & SCR_NS;
    lockstep->mode.security = has_unknown_inputs(lockstep) ? SECURITY_UNTOLD
                              : is_non_secure              ? SECURITY_NON_SECURE
                                                           : SECURITY_SECURE;
    lockstep->mode.last_pair = 0;
}
