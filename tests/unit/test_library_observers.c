/* The list of observers: its order, changes to it during a step, and what history shows it. */
#include <string.h>

#include "halfstep/debug.h"
#include "tests/unit/support/library.h"

#define UNUSED __attribute__((unused))

enum { LOG_SIZE = 64 };

/* An observer that writes its name in a log that it shares with the others. */
typedef struct Watcher {
    char name;
    char *log;
    bool ends_run;
    struct Watcher *adds, *removes; /* the next time that it is called */
} Watcher;

static bool watch(void *context, HalfstepMachine *machine, const HalfstepStep *step UNUSED)
{
    Watcher *watcher = context;
    assert_in_range(strlen(watcher->log), 0, LOG_SIZE - 2);
    strncat(watcher->log, &watcher->name, 1);
    if (watcher->adds)
        assert_true(halfstep_add_observer(machine, watch, watcher->adds));
    if (watcher->removes)
        assert_true(halfstep_remove_observer(machine, watch, watcher->removes));
    watcher->adds = watcher->removes = NULL;
    return !watcher->ends_run;
}

/* The machine starts with a, b and c added. */
typedef struct Fixture {
    HalfstepMachine *machine;
    Watcher a, b, c, d;
    char log[LOG_SIZE];
} Fixture;

static void set_up(Fixture *f)
{
    static const uint32_t count_for_ever[] = {0x91000442 /* add x2, x2, #1 */, 0x17ffffff /* b CODE */};
    *f = (Fixture){machine_running(count_for_ever, sizeof count_for_ever), .a = {'a', .log = f->log},
                   .b = {'b', .log = f->log}, .c = {'c', .log = f->log}, .d = {'d', .log = f->log}};
    assert_true(halfstep_add_observer(f->machine, watch, &f->a) &&
                halfstep_add_observer(f->machine, watch, &f->b) &&
                halfstep_add_observer(f->machine, watch, &f->c));
}

static void expect_calls(Fixture *f, uint64_t steps, const char *calls)
{
    f->log[0] = '\0';
    assert_int_equal(halfstep_run(f->machine, steps), HALFSTEP_LIMIT);
    assert_string_equal(f->log, calls);
}

static void the_one_that_is_set_comes_first_and_is_independent_of_the_rest(void **state UNUSED)
{
    Fixture f;
    set_up(&f);
    halfstep_set_observer(f.machine, watch, &f.d);
    expect_calls(&f, 2, "dabcdabc");
    assert_false(halfstep_remove_observer(f.machine, watch, &f.d));
    halfstep_set_observer(f.machine, watch, &f.c);
    assert_true(halfstep_remove_observer(f.machine, watch, &f.a) &&
                halfstep_remove_observer(f.machine, watch, &f.c));
    expect_calls(&f, 1, "cb");
    halfstep_set_observer(f.machine, NULL, NULL);
    expect_calls(&f, 2, "bb");
    assert_true(halfstep_remove_observer(f.machine, watch, &f.b));
    expect_calls(&f, 1000, "");
    halfstep_destroy(f.machine);
}

static void all_see_the_step_at_which_one_ends_the_run(void **state UNUSED)
{
    Fixture f;
    set_up(&f);
    f.a.ends_run = true;
    assert_int_equal(halfstep_run(f.machine, 10), HALFSTEP_INTERRUPTED);
    assert_string_equal(f.log, "abc");
    assert_int_equal(halfstep_step_count(f.machine), 1);
    halfstep_destroy(f.machine);
}

static void a_removal_in_a_callback_is_immediate_and_skips_no_other(void **state UNUSED)
{
    static const char *const calls[] = {"abcbc", "abcac", "abab"};
    for (int i = 0; i < 3; i++) {
        Fixture f;
        set_up(&f);
        f.b.removes = (Watcher *[]){&f.a, &f.b, &f.c}[i];
        expect_calls(&f, 2, calls[i]);
        halfstep_destroy(f.machine);
    }
}

static void an_addition_in_a_callback_starts_with_the_next_step(void **state UNUSED)
{
    Fixture f;
    set_up(&f);
    f.a.adds = &f.d;
    f.a.removes = &f.b;
    expect_calls(&f, 2, "acacd");
    halfstep_destroy(f.machine);
}

static bool is_fifth_step(void *context UNUSED, HalfstepMachine *machine, const HalfstepStep *step UNUSED)
{
    return halfstep_step_count(machine) == 5;
}

static void travel_calls_none_but_a_run_through_the_past_calls_all(void **state UNUSED)
{
    Fixture f;
    set_up(&f);
    assert_true(halfstep_record_history(f.machine, 1 << 20));
    assert_true(halfstep_seek(f.machine, 500) && halfstep_seek(f.machine, 400));
    assert_int_equal(halfstep_run_backward(f.machine, is_fifth_step, NULL), HALFSTEP_INTERRUPTED);
    assert_int_equal(halfstep_step_count(f.machine), 4);
    assert_string_equal(f.log, "");
    expect_calls(&f, 2, "abcabc");
    halfstep_destroy(f.machine);
}

static void each_add_needs_a_remove_and_the_list_has_a_limit(void **state UNUSED)
{
    enum { ROOM = 32 - 3 };
    Fixture f;
    set_up(&f);
    assert_false(halfstep_add_observer(f.machine, NULL, NULL));
    for (int i = 0; i < ROOM; i++)
        assert_true(halfstep_add_observer(f.machine, watch, &f.d));
    assert_false(halfstep_add_observer(f.machine, watch, &f.d));
    assert_non_null(strstr(halfstep_error(f.machine), "32"));
    for (int i = 0; i < ROOM - 2; i++)
        assert_true(halfstep_remove_observer(f.machine, watch, &f.d));
    expect_calls(&f, 1, "abcdd");
    halfstep_destroy(f.machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_one_that_is_set_comes_first_and_is_independent_of_the_rest),
        cmocka_unit_test(all_see_the_step_at_which_one_ends_the_run),
        cmocka_unit_test(a_removal_in_a_callback_is_immediate_and_skips_no_other),
        cmocka_unit_test(an_addition_in_a_callback_starts_with_the_next_step),
        cmocka_unit_test(travel_calls_none_but_a_run_through_the_past_calls_all),
        cmocka_unit_test(each_add_needs_a_remove_and_the_list_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
