/* Breakpoints and memory watchpoints are the library's, and cost nothing until they are hit. Everything else
 * needs the observer. Going backward is going forward over ever earlier stretches of history until one has a
 * hit in it, so both directions have the same stops and the same conditions. halfstep_run_backward() cannot
 * serve: it ends at the latest hit, whereas a condition or a watched value must be looked at on every one. */
#include "sim/debugger/motion.h"

#include <stdlib.h>

#include "halfstep/explain.h"

/* Output is flushed between slices, so that it shows while the guest computes. */
enum { SLICE_STEPS = 1 << 23, FIRST_STRETCH = 1 << 12 };

typedef struct Motion {
    Session *session;
    HalfstepMachine *machine;
    Route route;
    bool is_backward, needs_observer, has_hit;
    uint64_t end; /* the step count that this stretch ends at */
    StopPoint *points[2 * MAX_STOP_POINTS + MAX_GOALS];
    unsigned count, armed_count;
    StopPoint *guards; /* by the index of a watchpoint: where its frame ends. Null if none has a frame */
} Motion;

static uint64_t steps_now(const Motion *motion)
{
    return halfstep_step_count(motion->machine);
}

static Halt fail(Motion *motion)
{
    session_fail(motion->session, "%s", halfstep_error(motion->machine));
    return HALT_FAILED;
}

static void forget_hit(StopPoint *point)
{
    free(point->hit.detail);
    point->hit = (Hit){0};
}

/* ---- Arming */

static bool arm(Motion *motion, const StopPoint *point, bool on)
{
    HalfstepMachine *machine = motion->machine;
    /* Adding a breakpoint throws the decoded blocks away, and a single step has no need of one. */
    if (point->kind == STOP_AT_ADDRESS)
        return motion->route.steps == 1 ||
               (on ? halfstep_add_breakpoint : halfstep_remove_breakpoint)(machine, point->address);
    if (point->kind == STOP_ON_MEMORY)
        return (on ? halfstep_add_watchpoint : halfstep_remove_watchpoint)(machine, point->target.address,
                                                                           point->size, point->access);
    motion->needs_observer = true;
    return point->kind != STOP_ON_FP || halfstep_record_fp_operations(machine, on);
}

static bool add_guard(Motion *motion, const StopPoint *point)
{
    const Session *session = motion->session;
    if (!motion->guards && !(motion->guards = calloc(session->point_count, sizeof *motion->guards)))
        return false;
    StopPoint *guard = motion->points[motion->count++] = &motion->guards[point - session->points];
    guard->address = motion->is_backward ? point->owner.call_address : point->owner.return_address;
    guard->lowest_sp = point->owner.cfa;
    return true;
}

static bool begin(Motion *motion, Session *session, Route route, bool is_backward)
{
    *motion = (Motion){.session = session,
                       .machine = session->machine,
                       .route = route,
                       .is_backward = is_backward,
                       .needs_observer = route.changes};
    for (StopPoint *point = session->points; point < session->points + session->point_count; point++) {
        forget_hit(point);
        if (point->is_disabled || point->owner.has_ended || route.ignores_stop_points)
            continue;
        motion->points[motion->count++] = point;
        if (point->owner.cfa && !add_guard(motion, point))
            return false;
    }
    for (unsigned i = 0; i < route.goal_count; i++)
        motion->points[motion->count++] = &route.goals[i];
    while (motion->armed_count < motion->count && arm(motion, motion->points[motion->armed_count], true))
        motion->armed_count++;
    return motion->armed_count == motion->count &&
           (!route.changes || halfstep_record_fp_operations(motion->machine, true));
}

static Halt finish(Motion *motion, Halt halt)
{
    while (motion->armed_count)
        arm(motion, motion->points[--motion->armed_count], false);
    halfstep_record_fp_operations(motion->machine, false);
    for (unsigned i = 0; motion->guards && i < motion->session->point_count; i++)
        motion->session->points[i].owner.has_ended |= motion->guards[i].hit.is_set;
    free(motion->guards);
    return halt;
}

/* ---- Noticing hits */

/* As in GDB, a condition that cannot be evaluated stops the program. */
static bool condition_holds(Scope *scope, const StopPoint *point, Hit *hit)
{
    Operand value;
    bool holds = true;
    if (!point->condition ||
        (trigger_evaluate(scope, point, point->condition, &value) && operand_truth(scope, &value, &holds)))
        return holds;
    free(hit->detail);
    if (asprintf(&hit->detail, "  Its condition could not be tested: %s\n", scope->error) < 0)
        hit->detail = NULL;
    return true;
}

static bool is_ignored(StopPoint *point)
{
    point->hit_count++;
    if (point->ignore_count == 0)
        return false;
    point->ignore_count--;
    return true;
}

static void record(Motion *motion, StopPoint *point, Hit *hit, uint64_t step)
{
    if (!condition_holds(&motion->session->scope, point, hit) ||
        (!motion->is_backward && is_ignored(point))) {
        free(hit->detail);
        return;
    }
    forget_hit(point);
    point->hit = *hit;
    point->hit.is_set = motion->has_hit = true;
    point->hit.step = step;
}

static void notice_arrival(Motion *motion, StopKind kind)
{
    if (motion->is_backward && steps_now(motion) == motion->end)
        return;
    for (unsigned i = 0; i < motion->count; i++)
        if (motion->points[i]->kind == kind && trigger_on_arrival(&motion->session->scope, motion->points[i]))
            record(motion, motion->points[i], &(Hit){0}, steps_now(motion));
}

static void notice_step(Motion *motion, const HalfstepStep *step, bool of_memory)
{
    uint64_t index = steps_now(motion) - 1;
    bool is_passed = !motion->is_backward && index == motion->session->passed_step;
    for (unsigned i = 0; i < motion->count; i++) {
        StopPoint *point = motion->points[i];
        Hit hit;
        if ((point->kind == STOP_ON_MEMORY) == of_memory && !(point->kind == STOP_ON_FP && is_passed) &&
            trigger_on_step(&motion->session->scope, point, step, &hit))
            record(motion, point, &hit, index);
    }
}

static bool observe(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    Motion *motion = context;
    notice_step(motion, step, false);
    notice_arrival(motion, STOP_ON_INSTRUCTION);
    if (motion->route.changes)
        changes_note_step(motion->route.changes, machine, step);
    return motion->is_backward || !motion->has_hit;
}

/* Forward, it ends at the first hit. Backward, it covers the whole stretch, and the last hit counts. */
static Halt run_stretch(Motion *motion, bool may_stop_at_once)
{
    HalfstepMachine *machine = motion->machine;
    for (unsigned i = 0; i < motion->count; i++)
        trigger_prepare(&motion->session->scope, motion->points[i]);
    if (may_stop_at_once) {
        notice_arrival(motion, STOP_AT_ADDRESS);
        notice_arrival(motion, STOP_ON_INSTRUCTION);
    }
    uint64_t flushed = steps_now(motion);
    while (steps_now(motion) < motion->end && (motion->is_backward || !motion->has_hit)) {
        uint64_t before = steps_now(motion), left = motion->end - before;
        halfstep_set_observer(machine, motion->needs_observer ? observe : NULL, motion);
        session_set_running(machine);
        HalfstepStop stop = caught_signal ? HALFSTEP_INTERRUPTED
                                          : halfstep_run(machine, left < SLICE_STEPS ? left : SLICE_STEPS);
        session_set_running(NULL);
        halfstep_set_observer(machine, NULL, NULL);
        if (stop == HALFSTEP_HOST_ERROR)
            return fail(motion);
        if (stop == HALFSTEP_EXITED || stop == HALFSTEP_STUCK)
            return stop == HALFSTEP_EXITED ? HALT_EXITED : HALT_STUCK;
        if (stop == HALFSTEP_WATCHPOINT)
            notice_step(motion, halfstep_last_step(machine), true);
        if (steps_now(motion) != before)
            notice_arrival(motion, STOP_AT_ADDRESS);
        if (caught_signal)
            return HALT_INTERRUPTED;
        if (steps_now(motion) - flushed >= SLICE_STEPS) {
            flushed = steps_now(motion);
            if (!flush_output())
                return HALT_FAILED;
        }
    }
    return HALT_ARRIVED;
}

/* ---- Settling on a position */

static uint64_t position_of(const Motion *motion, const StopPoint *point)
{
    bool stops_after = !motion->is_backward && (point->contents || point->kind == STOP_ON_EXCEPTION);
    return point->hit.step + stops_after;
}

/* That of the hit which the motion meets first. The other hits are forgotten. */
static uint64_t choose_position(Motion *motion)
{
    uint64_t chosen = motion->is_backward ? 0 : UINT64_MAX;
    for (unsigned i = 0; i < motion->count; i++) {
        uint64_t position = position_of(motion, motion->points[i]);
        if (motion->points[i]->hit.is_set && (motion->is_backward ? position > chosen : position < chosen))
            chosen = position;
    }
    for (unsigned i = 0; i < motion->count; i++) {
        StopPoint *point = motion->points[i];
        if (!point->hit.is_set || position_of(motion, point) == chosen)
            continue;
        point->hit_count -= !motion->is_backward;
        forget_hit(point);
    }
    return chosen;
}

Halt move_to_step(Session *session, uint64_t step)
{
    if (step == halfstep_step_count(session->machine) || halfstep_seek(session->machine, step))
        return HALT_ARRIVED;
    session_fail(session, "%s", halfstep_error(session->machine));
    return HALT_FAILED;
}

static Halt settle(Motion *motion, uint64_t position)
{
    Halt halt = move_to_step(motion->session, position);
    for (unsigned i = 0; i < motion->count && halt != HALT_FAILED; i++) {
        const StopPoint *point = motion->points[i];
        if (point->hit.is_set && point->number)
            halt = HALT_HIT;
        if (point->hit.is_set && point->kind == STOP_ON_FP)
            motion->session->passed_step = position;
    }
    return halt;
}

Halt move_forward(Session *session, Route route)
{
    Motion motion;
    if (!begin(&motion, session, route, false))
        return finish(&motion, fail(&motion));
    uint64_t now = steps_now(&motion), limit = session->options->max_steps;
    bool is_limited = limit <= now || route.steps > limit - now;
    motion.end = is_limited ? limit : now + route.steps;
    Halt halt = run_stretch(&motion, route.may_stop_at_once);
    if (motion.has_hit && halt != HALT_FAILED && halt != HALT_EXITED)
        halt = settle(&motion, choose_position(&motion));
    else if (halt == HALT_ARRIVED && is_limited)
        halt = HALT_LIMIT;
    return finish(&motion, halt);
}

/* Whether any hit is left once the ignore counts have been applied. */
static bool survives_ignoring(Motion *motion)
{
    motion->has_hit = false;
    for (unsigned i = 0; i < motion->count; i++) {
        if (motion->points[i]->hit.is_set && is_ignored(motion->points[i]))
            forget_hit(motion->points[i]);
        motion->has_hit |= motion->points[i]->hit.is_set;
    }
    return motion->has_hit;
}

/* Seeking leaves checkpoints behind, which can push the oldest out of history. */
static uint64_t reachable(const Motion *motion, uint64_t step)
{
    uint64_t oldest = halfstep_history_start(motion->machine);
    return step > oldest ? step : oldest;
}

static Halt search_backward(Motion *motion, uint64_t floor)
{
    uint64_t length = FIRST_STRETCH;
    for (motion->end = steps_now(motion);
         motion->end > reachable(motion, floor) && (motion->count || motion->route.changes);) {
        uint64_t start = reachable(motion, motion->end - floor > length ? motion->end - length : floor);
        Halt halt = move_to_step(motion->session, start);
        if (halt == HALT_ARRIVED)
            halt = run_stretch(motion, true);
        if (halt == HALT_FAILED)
            return halt;
        if (halt == HALT_INTERRUPTED)
            return move_to_step(motion->session, motion->end) == HALT_FAILED ? HALT_FAILED : halt;
        if (!motion->has_hit) {
            motion->end = start;
            length *= 2;
            continue;
        }
        motion->end = choose_position(motion);
        length = FIRST_STRETCH;
        if (survives_ignoring(motion))
            return settle(motion, motion->end);
    }
    return move_to_step(motion->session, reachable(motion, floor));
}

Halt move_backward(Session *session, Route route)
{
    Motion motion;
    if (!begin(&motion, session, route, true))
        return finish(&motion, fail(&motion));
    uint64_t now = steps_now(&motion), oldest = halfstep_history_start(motion.machine);
    bool runs_out = route.steps > now - oldest;
    Halt halt = search_backward(&motion, runs_out ? oldest : now - route.steps);
    return finish(&motion, halt == HALT_ARRIVED && runs_out && !motion.has_hit ? HALT_HISTORY_START : halt);
}
