/* The host's floating-point mode and flags belong to the caller, and have no effect on the guest. */
#include <fenv.h>
#include <stdlib.h>

#include "halfstep/debug.h"
#include "halfstep/explain.h"
#include "tests/unit/support/library.h"

#define UNUSED __attribute__((unused))

#ifdef __x86_64__

#include <xmmintrin.h>

enum { FLUSHING = 0x8040 /* FTZ and DAZ */ };

static uint64_t host_mode(void)
{
    return _mm_getcsr();
}

static void flush_subnormals(void)
{
    _mm_setcsr(_mm_getcsr() | FLUSHING);
}

#else

enum { FLUSHING = 1 << 24 | 1 << 19 /* FZ and FZ16 */ };

static uint64_t host_mode(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
    return status << 32 | control;
}

static void flush_subnormals(void)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((host_mode() & UINT32_MAX) | FLUSHING));
}

#endif

enum { MODES = 6 };

static void enter_mode(unsigned mode)
{
    fesetenv(FE_DFL_ENV);
    switch (mode % MODES) {
    case 1: fesetround(FE_UPWARD); break;
    case 2: fesetround(FE_TOWARDZERO); break;
    case 3: flush_subnormals(); break;
    case 4: feraiseexcept(FE_ALL_EXCEPT); break;
    case 5: feenableexcept(FE_ALL_EXCEPT); break;
    }
}

static void run(HalfstepMachine *machine)
{
    halfstep_run(machine, WORKLOAD_STEPS);
}

static void run_portably(HalfstepMachine *machine)
{
    halfstep_set_portable(machine, true);
    run(machine);
}

static void step(HalfstepMachine *machine)
{
    for (int i = 0; i < WORKLOAD_STEPS; i++)
        halfstep_step(machine);
}

static void explain_and_step(HalfstepMachine *machine)
{
    halfstep_record_fp_operations(machine, true);
    for (int i = 0; i < 100; i++) {
        free(halfstep_explain(machine));
        halfstep_step(machine);
    }
    halfstep_run(machine, WORKLOAD_STEPS - 100);
}

static void run_twice_through_history(HalfstepMachine *machine)
{
    halfstep_record_history(machine, 1 << 24);
    run(machine);
    halfstep_seek(machine, 10);
    halfstep_seek(machine, WORKLOAD_STEPS);
}

static uint64_t digest_after(void (*drive)(HalfstepMachine *))
{
    HalfstepMachine *machine = machine_with_workload(7, DATA - 8);
    drive(machine);
    uint64_t digest = workload_digest(machine), steps = halfstep_step_count(machine);
    halfstep_destroy(machine);
    assert_int_equal(steps, WORKLOAD_STEPS);
    return digest;
}

static void calls_neither_change_nor_heed_the_mode(void **state UNUSED)
{
    static void (*const drivers[])(HalfstepMachine *) = {run, run_portably, step, explain_and_step,
                                                         run_twice_through_history};
    uint64_t expected = digest_after(step);
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++) {
        for (unsigned mode = 0; mode < MODES; mode++) {
            enter_mode(mode);
            uint64_t before = host_mode(), digest = digest_after(drivers[i]), after = host_mode();
            enter_mode(0);
            if (after != before || digest != expected)
                fail_msg("driver %zu in mode %u changed the %s", i, mode,
                         after != before ? "mode" : "result");
        }
    }
}

typedef struct Meddler {
    uint64_t mode_left;
    unsigned calls, surprises;
} Meddler;

static bool change_the_mode(void *context, uint64_t offset UNUSED, unsigned size UNUSED,
                            uint64_t value UNUSED)
{
    Meddler *meddler = context;
    meddler->surprises += host_mode() != meddler->mode_left;
    enter_mode(++meddler->calls);
    meddler->mode_left = host_mode();
    return true;
}

static void callbacks_run_in_the_callers_mode_and_may_change_it(void **state UNUSED)
{
    HalfstepMachine *machine = machine_with_workload(7, DEVICE);
    enter_mode(1);
    Meddler meddler = {.mode_left = host_mode()};
    halfstep_add_device(machine, DEVICE, 8, &(HalfstepDevice){.context = &meddler, .write = change_the_mode});
    run(machine);
    uint64_t after = host_mode();
    enter_mode(0);
    assert_int_equal(meddler.calls, WORKLOAD_ROUNDS);
    assert_int_equal(meddler.surprises, 0);
    assert_int_equal(after, meddler.mode_left);
    assert_int_equal(workload_digest(machine), digest_after(step));
    halfstep_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_neither_change_nor_heed_the_mode),
        cmocka_unit_test(callbacks_run_in_the_callers_mode_and_may_change_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
