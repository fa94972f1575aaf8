/* A guest takes the interrupts that the user's devices raise, forward and backward. */
#include <string.h>

#include "halfstep/debug.h"
#include "tests/unit/support/library.h"

#define UNUSED __attribute__((unused))

/* The guest rings the doorbell every 256 rounds, and waits every 1,024. */
static const uint32_t program[] = {
    0xd2a1000a, /* mov x10, #GICD */
    0xd2a1002b, /* mov x11, #GICC */
    0xd2a2000c, /* mov x12, #DEVICE */
    0x5280e000, /* mov w0, #0x700 */
    0xb9010540, /* str w0, [x10, #GICD_ISENABLER1]: 40, 41 and 42 */
    0x52a00100, /* mov w0, #0x80000 */
    0xb90c0940, /* str w0, [x10, #GICD_ICFGR2]: 41 is edge-triggered */
    0x52801fe0, /* mov w0, #0xff */
    0xb9000560, /* str w0, [x11, #GICC_PMR] */
    0x52800020, /* mov w0, #1 */
    0xb9000140, /* str w0, [x10, #GICD_CTLR] */
    0xb9000160, /* str w0, [x11, #GICC_CTLR] */
    0x10003e80, /* adr x0, CODE + 0x800 */
    0xd518c000, /* msr vbar_el1, x0 */
    0xd50342ff, /* msr daifclr, #2 */
    0x91000442, /* loop: add x2, x2, #1 */
    0xf2401c5f, /* tst x2, #0xff */
    0x54ffffc1, /* b.ne loop */
    0xb9000182, /* str w2, [x12, #RING] */
    0xf240245f, /* tst x2, #0x3ff */
    0x54ffff61, /* b.ne loop */
    0xd503207f, /* wfi */
    0x910004a5, /* add x5, x5, #1 */
    0x17fffff8, /* b loop */
};
/* It folds where each interrupt came, and which it was, into x3. */
static const uint32_t handler[] = {
    0xb9400d60, /* ldr w0, [x11, #GICC_IAR] */
    0xb9000580, /* str w0, [x12, #ACKNOWLEDGE] */
    0xd5384021, /* mrs x1, elr_el1 */
    0x8b031463, /* add x3, x3, x3, lsl #5 */
    0x8b010063, /* add x3, x3, x1 */
    0x8b020063, /* add x3, x3, x2 */
    0x8b000063, /* add x3, x3, x0 */
    0x91000484, /* add x4, x4, #1 */
    0xb9001160, /* str w0, [x11, #GICC_EOIR] */
    0xd69f03e0, /* eret */
};
enum { SET_UP_STEPS = 15, AFTER_RING = CODE + 4 * 19, AT_WFI = CODE + 4 * 21, IRQ_VECTOR = CODE + 0xa80 };
enum { LAST_ID = HALFSTEP_X0, LAST_RETURN, ROUNDS, HASH, INTERRUPTS, WAKE_UPS };
enum { RING = 0, ACKNOWLEDGE = 4 };
enum { DOORBELL = 40, TICK, BUTTON };
enum { STEPS_PER_TICK = 701, HISTORY_BYTES = 16 << 20 };

typedef struct Bench {
    HalfstepMachine *machine;
    unsigned device_calls;
} Bench;

static bool write_device(void *context, uint64_t offset, unsigned size UNUSED, uint64_t value)
{
    Bench *bench = context;
    bench->device_calls++;
    return halfstep_set_interrupt_line(bench->machine, offset == RING ? DOORBELL : value, offset == RING);
}

static void open_bench(Bench *bench)
{
    *bench = (Bench){.machine = machine_running(program, sizeof program)};
    assert_true(halfstep_write_memory(bench->machine, IRQ_VECTOR, handler, sizeof handler));
    assert_true(
        halfstep_add_device(bench->machine, DEVICE, 8, &(HalfstepDevice){bench, .write = write_device}));
}

static bool pulse_tick(void *context UNUSED, HalfstepMachine *machine, const HalfstepStep *step UNUSED)
{
    return halfstep_step_count(machine) % STEPS_PER_TICK != 0 ||
           (halfstep_set_interrupt_line(machine, TICK, true) &&
            halfstep_set_interrupt_line(machine, TICK, false));
}

/* Presses the button whenever the guest waits for it. */
static void run_to(HalfstepMachine *machine, uint64_t goal)
{
    while (halfstep_run(machine, goal - halfstep_step_count(machine)) != HALFSTEP_LIMIT) {
        assert_int_equal(halfstep_why_stuck(machine)->reason, HALFSTEP_STUCK_ENDLESS_WAIT);
        assert_int_equal(halfstep_get(machine, HALFSTEP_PC), AT_WFI);
        assert_true(halfstep_set_interrupt_line(machine, BUTTON, true));
        assert_int_equal(halfstep_run(machine, 1), HALFSTEP_LIMIT);
    }
}

static uint64_t digest(HalfstepMachine *machine)
{
    uint64_t hash = halfstep_get(machine, HALFSTEP_PC) * 31 + halfstep_get(machine, HALFSTEP_PSTATE);
    for (int id = LAST_ID; id <= WAKE_UPS; id++)
        hash = hash * 1000003 + halfstep_get(machine, id);
    return hash;
}

static void a_callback_interrupts_the_next_instruction(void **state UNUSED)
{
    Bench bench;
    open_bench(&bench);
    run_to(bench.machine, 1000);
    assert_int_equal(halfstep_get(bench.machine, INTERRUPTS), 1);
    assert_int_equal(halfstep_get(bench.machine, LAST_ID), DOORBELL);
    assert_int_equal(halfstep_get(bench.machine, LAST_RETURN), AFTER_RING);
    halfstep_destroy(bench.machine);
}

static void an_observer_interrupts_the_next_instruction(void **state UNUSED)
{
    Bench bench;
    open_bench(&bench);
    assert_true(halfstep_add_observer(bench.machine, pulse_tick, NULL));
    run_to(bench.machine, STEPS_PER_TICK + 1);
    assert_int_equal(halfstep_step_exception(halfstep_last_step(bench.machine)), HALFSTEP_EXCEPTION_IRQ);
    run_to(bench.machine, STEPS_PER_TICK + 50);
    assert_int_equal(halfstep_get(bench.machine, INTERRUPTS), 1);
    assert_int_equal(halfstep_get(bench.machine, LAST_ID), TICK);
    halfstep_destroy(bench.machine);
}

static void a_level_that_falls_again_in_time_is_not_taken(void **state UNUSED)
{
    Bench bench;
    open_bench(&bench);
    run_to(bench.machine, 100);
    assert_true(halfstep_set_interrupt_line(bench.machine, BUTTON, true));
    assert_true(halfstep_set_interrupt_line(bench.machine, BUTTON, false));
    run_to(bench.machine, 200);
    assert_int_equal(halfstep_get(bench.machine, INTERRUPTS), 0);
    halfstep_destroy(bench.machine);
}

static void a_line_ends_the_wait_that_the_guest_is_stuck_in(void **state UNUSED)
{
    Bench bench;
    open_bench(&bench);
    HalfstepMachine *machine = bench.machine;
    assert_int_equal(halfstep_run(machine, HALFSTEP_FOREVER), HALFSTEP_STUCK);
    assert_true(halfstep_set_interrupt_line(machine, 100, true)); /* which the guest has not enabled */
    assert_int_equal(halfstep_run(machine, 100), HALFSTEP_STUCK);
    assert_int_equal(halfstep_get(machine, WAKE_UPS), 0);

    assert_true(halfstep_set_interrupt_line(machine, BUTTON, true));
    assert_int_equal(halfstep_run(machine, 100), HALFSTEP_LIMIT);
    assert_int_equal(halfstep_get(machine, LAST_ID), BUTTON);
    assert_int_equal(halfstep_get(machine, LAST_RETURN), AT_WFI + 4);
    assert_int_equal(halfstep_get(machine, WAKE_UPS), 1);
    halfstep_destroy(machine);
}

static void check_replay(HalfstepObserver ticker)
{
    enum { STEPS = 7000 };
    static uint64_t expected[STEPS + 1];
    Bench plain, recorded;
    open_bench(&plain);
    open_bench(&recorded);
    HalfstepMachine *machine = recorded.machine;
    halfstep_set_observer(plain.machine, ticker, NULL);
    halfstep_set_observer(machine, ticker, NULL);
    for (uint64_t step = 0; step <= STEPS; step++) {
        run_to(plain.machine, step);
        expected[step] = digest(plain.machine);
    }
    assert_true(halfstep_record_history(machine, HISTORY_BYTES));
    run_to(machine, STEPS);
    assert_int_equal(halfstep_get(machine, WAKE_UPS), 2);
    assert_int_equal(halfstep_get(machine, INTERRUPTS),
                     2 + halfstep_get(machine, ROUNDS) / 256 + (ticker ? STEPS / STEPS_PER_TICK : 0));

    for (uint64_t visit = 0; visit <= 2 * STEPS; visit++) {
        uint64_t step = visit < STEPS ? STEPS - visit : visit - STEPS;
        assert_true(halfstep_seek(machine, step));
        assert_int_equal(digest(machine), expected[step]);
    }
    assert_int_equal(recorded.device_calls, plain.device_calls);
    halfstep_destroy(plain.machine);
    halfstep_destroy(machine);
}

static void history_replays_every_step_of_a_plain_run(void **state UNUSED)
{
    check_replay(NULL);
}

static void history_replays_every_step_of_an_observed_run(void **state UNUSED)
{
    check_replay(pulse_tick);
}

static bool takes_irq(void *context UNUSED, HalfstepMachine *machine UNUSED, const HalfstepStep *step)
{
    return halfstep_step_exception(step) == HALFSTEP_EXCEPTION_IRQ;
}

static void a_backward_search_finds_the_interrupt(void **state UNUSED)
{
    Bench bench;
    open_bench(&bench);
    assert_true(halfstep_record_history(bench.machine, HISTORY_BYTES));
    run_to(bench.machine, 200);
    assert_true(halfstep_set_interrupt_line(bench.machine, BUTTON, true));
    run_to(bench.machine, 600);
    assert_int_equal(halfstep_run_backward(bench.machine, takes_irq, NULL), HALFSTEP_INTERRUPTED);
    assert_int_equal(halfstep_step_count(bench.machine), 200);
    halfstep_destroy(bench.machine);
}

static void only_a_change_of_level_in_the_past_replaces_the_future(void **state UNUSED)
{
    for (int level = 0; level < 2; level++) {
        Bench bench;
        open_bench(&bench);
        HalfstepMachine *machine = bench.machine;
        assert_true(halfstep_record_history(machine, HISTORY_BYTES));
        run_to(machine, 200);
        assert_true(halfstep_set_interrupt_line(machine, BUTTON, true));
        run_to(machine, 300);
        assert_true(halfstep_seek(machine, 100) && halfstep_set_interrupt_line(machine, DOORBELL, level));
        run_to(machine, 300);
        assert_int_equal(halfstep_get(machine, INTERRUPTS), 1);
        assert_int_equal(halfstep_get(machine, LAST_ID), level ? DOORBELL : BUTTON);
        halfstep_destroy(machine);
    }
}

static void a_snapshot_keeps_the_levels_and_a_reset_lowers_them(void **state UNUSED)
{
    Bench bench;
    open_bench(&bench);
    HalfstepMachine *machine = bench.machine;
    assert_true(halfstep_set_interrupt_line(machine, BUTTON, true));
    HalfstepSnapshot *snapshot = halfstep_snapshot(machine);
    halfstep_reset(machine, HALFSTEP_A64, CODE);
    run_to(machine, 100);
    assert_int_equal(halfstep_get(machine, INTERRUPTS), 0);
    assert_true(halfstep_restore(machine, snapshot));
    run_to(machine, SET_UP_STEPS + 1);
    assert_int_equal(halfstep_get(machine, HALFSTEP_PC), IRQ_VECTOR);
    halfstep_snapshot_free(snapshot);
    halfstep_destroy(machine);
}

static void assert_refused(HalfstepMachine *machine, unsigned id, const char *why)
{
    assert_false(halfstep_set_interrupt_line(machine, id, true));
    assert_non_null(strstr(halfstep_error(machine), why));
}

static bool raise_from_console(void *context, const void *bytes UNUSED, size_t size UNUSED)
{
    Bench *bench = context;
    assert_refused(bench->machine, BUTTON, "console");
    bench->device_calls++;
    return true;
}

static void only_free_shared_lines_can_be_set(void **state UNUSED)
{
    Bench bench = {.machine = halfstep_create(HALFSTEP_BOARD_VIRT)};
    HalfstepMachine *machine = bench.machine, *bare = halfstep_create(HALFSTEP_BOARD_BARE);
    assert_refused(machine, 31, "32 to 287");
    assert_refused(machine, 288, "32 to 287");
    assert_refused(machine, 33, "UART");
    assert_refused(bare, BUTTON, "no interrupt controller");

    halfstep_set_console(machine, &(HalfstepConsole){&bench, .write = raise_from_console});
    halfstep_set(machine, HALFSTEP_X0, 0x09000000);
    assert_int_equal(halfstep_evaluate(machine, 0xb9000000 /* str w0, [x0] */), HALFSTEP_LIMIT);
    assert_int_equal(bench.device_calls, 1);
    assert_true(halfstep_set_interrupt_line(machine, 32, true) &&
                halfstep_set_interrupt_line(machine, 287, true));
    halfstep_destroy(machine);
    halfstep_destroy(bare);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callback_interrupts_the_next_instruction),
        cmocka_unit_test(an_observer_interrupts_the_next_instruction),
        cmocka_unit_test(a_level_that_falls_again_in_time_is_not_taken),
        cmocka_unit_test(a_line_ends_the_wait_that_the_guest_is_stuck_in),
        cmocka_unit_test(history_replays_every_step_of_a_plain_run),
        cmocka_unit_test(history_replays_every_step_of_an_observed_run),
        cmocka_unit_test(a_backward_search_finds_the_interrupt),
        cmocka_unit_test(only_a_change_of_level_in_the_past_replaces_the_future),
        cmocka_unit_test(a_snapshot_keeps_the_levels_and_a_reset_lowers_them),
        cmocka_unit_test(only_free_shared_lines_can_be_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
