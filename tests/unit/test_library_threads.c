/* Machines in separate threads. tests/install/test_from_source.py runs this under ThreadSanitizer too. */
#include <pthread.h>
#include <semaphore.h>

#include "halfstep/debug.h"
#include "tests/unit/support/library.h"

#define UNUSED __attribute__((unused))

enum { THREADS = 4 };

typedef struct Job {
    unsigned seed;
    const HalfstepSnapshot *common;
    uint64_t digest;
} Job;

static bool disassemble_step(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    HalfstepInstruction insn = {.isa = step->isa, .address = step->address};
    *(uint64_t *)context += halfstep_fetch(machine, &insn) ? (uint8_t)insn.text[0] : 0;
    return true;
}

/* Goes through blocks, slow-path steps, the disassembler, history, a shared snapshot and an error. */
static void *work(void *argument)
{
    Job *job = argument;
    HalfstepMachine *machine = machine_with_workload(job->seed, DATA - 8);
    halfstep_set_portable(machine, job->seed % 2);
    halfstep_record_history(machine, 1 << 24);
    halfstep_run(machine, WORKLOAD_STEPS);
    halfstep_seek(machine, WORKLOAD_STEPS - 100);
    halfstep_set_observer(machine, disassemble_step, &job->digest);
    halfstep_run(machine, 100);
    halfstep_set_observer(machine, NULL, NULL);
    job->digest += workload_digest(machine) + halfstep_load_elf(machine, "absent.elf");
    halfstep_restore(machine, job->common);
    halfstep_run(machine, WORKLOAD_STEPS);
    job->digest += workload_digest(machine);
    halfstep_destroy(machine);
    return NULL;
}

static void machines_side_by_side_give_what_each_gives_alone(void **state UNUSED)
{
    HalfstepMachine *original = machine_with_workload(THREADS, DATA - 8);
    HalfstepSnapshot *common = halfstep_snapshot(original);
    pthread_t threads[THREADS];
    Job jobs[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        jobs[i] = (Job){.seed = i, .common = common};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &jobs[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (unsigned i = 0; i < THREADS; i++) {
        Job alone = {.seed = i, .common = common};
        work(&alone);
        assert_int_equal(jobs[i].digest, alone.digest);
        assert_int_not_equal(jobs[i].digest, jobs[(i + 1) % THREADS].digest);
    }
    halfstep_snapshot_free(common);
    halfstep_destroy(original);
}

typedef struct Runner {
    HalfstepMachine *machine;
    sem_t started;
    HalfstepStop stop;
} Runner;

static bool announce(void *context, uint64_t offset UNUSED, unsigned size UNUSED, uint64_t value UNUSED)
{
    return sem_post(context) == 0;
}

static void *run_for_ever(void *argument)
{
    Runner *runner = argument;
    runner->stop = halfstep_run(runner->machine, HALFSTEP_FOREVER);
    return NULL;
}

static void another_thread_can_interrupt_a_run(void **state UNUSED)
{
    static const uint32_t program[] = {
        0xf9000062, /* str x2, [x3] */
        0x91000442, /* add x2, x2, #1 */
        0x17ffffff, /* b .-4 */
    };
    Runner runner = {.machine = machine_running(program, sizeof program)};
    sem_init(&runner.started, 0, 0);
    halfstep_add_device(runner.machine, DEVICE, 8,
                        &(HalfstepDevice){.context = &runner.started, .write = announce});
    halfstep_set(runner.machine, HALFSTEP_X0 + 3, DEVICE);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_for_ever, &runner), 0);
    sem_wait(&runner.started);
    halfstep_interrupt(runner.machine);
    pthread_join(thread, NULL);
    assert_int_equal(runner.stop, HALFSTEP_INTERRUPTED);
    assert_int_equal(halfstep_run(runner.machine, 1000), HALFSTEP_LIMIT);
    halfstep_destroy(runner.machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(machines_side_by_side_give_what_each_gives_alone),
        cmocka_unit_test(another_thread_can_interrupt_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
