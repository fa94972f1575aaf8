/* history_driver PROGRAM PERCENT: prints the CPU seconds that sections/history.py reports, on one line. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "halfstep/debug.h"

enum { LONG_RUN = 1000000000, SHORT_RUN = 10000000, STEPS_BACK = 1000, HISTORY_BYTES = 256 << 20 };

static void require(HalfstepMachine *machine, bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "history_driver: %s\n", machine ? halfstep_error(machine) : "out of memory");
        exit(1);
    }
}

static HalfstepMachine *load(const char *program)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    require(machine, machine && halfstep_load_elf(machine, program));
    return machine;
}

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static double time_run(HalfstepMachine *machine, uint64_t steps)
{
    clock_t start = clock();
    require(machine, halfstep_run(machine, steps) == HALFSTEP_LIMIT);
    return seconds_since(start);
}

static double time_steps_back(HalfstepMachine *machine, unsigned count)
{
    clock_t start = clock();
    for (unsigned i = 0; i < count; i++)
        require(machine, halfstep_seek(machine, halfstep_step_count(machine) - 1));
    return seconds_since(start) / count;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    uint64_t slices = strtoull(argv[2], NULL, 10) * (LONG_RUN / SHORT_RUN) / 100;
    HalfstepMachine *plain = load(argv[1]), *recorded = load(argv[1]);
    require(recorded, halfstep_record_history(recorded, HISTORY_BYTES) &&
                          halfstep_add_breakpoint(recorded, halfstep_get(recorded, HALFSTEP_PC)));
    /* They take turns, so that a busy spell slows both alike. */
    double plain_seconds = 0, recorded_seconds = 0;
    for (uint64_t i = 0; i < slices; i++) {
        plain_seconds += time_run(plain, SHORT_RUN);
        recorded_seconds += time_run(recorded, SHORT_RUN);
    }
    double first_back = time_steps_back(recorded, 1), later_back = time_steps_back(recorded, STEPS_BACK);
    printf("%f %f %f %f %f\n", plain_seconds, recorded_seconds, plain_seconds / slices, first_back,
           later_back);
    halfstep_destroy(plain);
    halfstep_destroy(recorded);
    return 0;
}
