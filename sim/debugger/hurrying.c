/* Crossing a loop that single steps would take too long over, with breakpoints on the ways in or out of it.
 */
#include <string.h>

#include "sim/debugger/frames.h"
#include "sim/debugger/location.h"
#include "sim/debugger/motion.h"
#include "sim/frontend/text.h"

/* Setting breakpoints costs about as much as this many strides. */
enum { FIRST_PATIENCE = 64 };

typedef struct Border {
    Session *session;
    const Region *region;
    HalfstepSymbol function;
    unsigned count; /* may be more than there is room for */
    StopPoint goals[MAX_GOALS];
} Border;

static bool is_mixed_in(const Region *region, const HalfstepLine *line)
{
    for (unsigned i = 0; i < region->mixed_count; i++)
        if (is_same_line(line, &region->mixed_in[i]))
            return true;
    return false;
}

void region_mix_in(Region *region, const HalfstepLine *line)
{
    if (region->mixed_count < MAX_MIXED_LINES && !is_mixed_in(region, line))
        region->mixed_in[region->mixed_count++] = *line;
}

static bool is_inside(const Border *border, uint64_t address)
{
    const Region *region = border->region;
    HalfstepLine line;
    if (address - border->function.address >= border->function.size)
        return false;
    return address <= region->last ||
           (halfstep_line_at(border->session->symbols, address, &line) &&
            (is_same_line(&line, &region->line) || (!line.starts_here && is_mixed_in(region, &line))));
}

/* A recursive call has a lower stack pointer. */
static void add_goal(Border *border, uint64_t address)
{
    if (border->count++ < MAX_GOALS)
        border->goals[border->count - 1] =
            (StopPoint){.address = address, .lowest_sp = halfstep_get(border->session->machine, HALFSTEP_SP)};
}

static bool jumps_indirectly(const HalfstepInstruction *insn)
{
    static const char *const prefixes[] = {"br ", "bx", "ret", "eret", "rfe", "tbb", "tbh", NULL};
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (starts_with(insn->text, *prefix))
            return true;
    return strstr(insn->text, " pc,") || strstr(insn->text, "pc}");
}

static bool jumps_directly(const HalfstepInstruction *insn)
{
    return insn->has_target && !insn->is_call && strchr("bct", *insn->text);
}

static void note_exits(Border *border, const HalfstepInstruction *insn)
{
    if (!is_inside(border, insn->address))
        return;
    if (jumps_indirectly(insn) || (insn->is_call && border->region->enters_calls))
        add_goal(border, insn->address);
    if (jumps_directly(insn) && !is_inside(border, insn->target))
        add_goal(border, insn->target);
    if (!is_inside(border, insn->address + insn->size))
        add_goal(border, insn->address + insn->size);
}

static void note_entries(Border *border, const HalfstepInstruction *insn)
{
    uint64_t next = insn->address + insn->size;
    if (is_inside(border, insn->address)) {
        if (insn->is_call && border->region->enters_calls && is_inside(border, next))
            add_goal(border, next);
    } else if (jumps_indirectly(insn) || is_inside(border, next) ||
               (jumps_directly(insn) && is_inside(border, insn->target))) {
        add_goal(border, insn->address);
    }
}

/* False if it is not time to hurry, or not possible. The wait doubles, in case hurrying gains nothing. */
static bool survey(Border *border, Session *session, Region *region,
                   void (*note)(Border *, const HalfstepInstruction *))
{
    if (++region->strides < FIRST_PATIENCE + region->patience)
        return false;
    region->patience = 2 * region->strides;
    *border = (Border){.session = session, .region = region};
    if (!halfstep_symbol_at(session->symbols, session_pc(session), &border->function) ||
        !is_inside(border, session_pc(session)))
        return false;
    HalfstepInstruction insn = {.isa = halfstep_isa(session->machine), .address = border->function.address};
    for (; insn.address - border->function.address < border->function.size; insn.address += insn.size) {
        if (!halfstep_code_at(session->symbols, insn.address, &insn.isa))
            insn.size = 2;
        else if (halfstep_fetch(session->machine, &insn))
            note(border, &insn);
        else
            return false;
    }
    return border->count < MAX_GOALS;
}

Halt hurry_forward(Session *session, Region *region)
{
    Border border;
    if (!survey(&border, session, region, note_exits))
        return HALT_ARRIVED;
    for (unsigned i = 0; i < border.count; i++)
        if (border.goals[i].address == session_pc(session))
            return HALT_ARRIVED;
    border.count += find_return(session, 0, &border.goals[border.count]);
    return move_forward(
        session, (Route){.steps = HALFSTEP_FOREVER, .goals = border.goals, .goal_count = border.count});
}

/* From the instruction that led into the region, on to the first in it. */
static Halt enter(Session *session, bool is_by_call)
{
    HalfstepInstruction insn;
    if (is_by_call || !fetch_at_pc(session->machine, &insn) || !insn.is_call)
        return move_to_step(session, halfstep_step_count(session->machine) + 1);
    StopPoint goal = {.address = insn.address + insn.size,
                      .lowest_sp = halfstep_get(session->machine, HALFSTEP_SP)};
    return move_forward(session, (Route){HALFSTEP_FOREVER, &goal, 1, .ignores_stop_points = true});
}

Halt hurry_backward(Session *session, Region *region)
{
    Border border;
    if (!survey(&border, session, region, note_entries))
        return HALT_ARRIVED;
    StopPoint *call = &border.goals[border.count];
    bool has_call = find_return(session, 0, call) && find_call(session, call->address, &call->address);
    Route route = {HALFSTEP_FOREVER, border.goals, border.count + has_call, .ignores_stop_points = true};
    Halt halt = move_backward(session, route);
    if (halt != HALT_ARRIVED || is_inside(&border, session_pc(session)))
        return halt == HALT_HISTORY_START ? HALT_ARRIVED : halt;
    return enter(session, has_call && call->hit.is_set);
}
