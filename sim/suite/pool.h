/* Keeping several programs running, each in a process of its own, and reporting them in order. */
#pragma once

#include "sim/suite/programs.h"
#include "sim/suite/test_run.h"

/* Fills in a result for each program, printing them in order as TAP. `executed`, if not null, must be shared
 * memory. Reports an error and returns false if a process cannot be started. */
bool run_suite(const Programs *programs, const SuiteOptions *options, uint8_t *executed, TestResult *results);

/* Zeroed memory that child processes share, or null. It lasts as long as the process. */
void *allocate_shared(size_t size);
