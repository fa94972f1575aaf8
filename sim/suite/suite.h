/* Running a regression suite: every program in its own process, judged by the files beside it. */
#pragma once

#include <stdio.h>

#include "sim/frontend/machine_options.h"
#include "sim/trace/check/ignore.h"
#include "sim/trace/report/junit.h"

typedef struct SuiteOptions {
    MachineOptions machine; /* but for the program */
    Ignore ignore;
    uint64_t jobs, seconds;
    bool update;
} SuiteOptions;

typedef struct Programs {
    char **paths;
    size_t count;
} Programs;

/* Adds a program, or those anywhere under a folder. Reports an error and returns false if it cannot. */
bool programs_add(Programs *programs, const char *path);
/* Sorts them, drops repeats, and keeps every `total`th, starting with the `index`th (from 1). */
void programs_select(Programs *programs, uint64_t index, uint64_t total);
void programs_free(Programs *programs);

enum { MESSAGE_BYTES = 256 };

/* Runs one program, saying why it failed in `message` and giving details on standard error. Unless null,
 * `executed` gets a 1 for each table entry that ran. It sets a timer, and is meant for a process of its own.
 */
Outcome judge_program(const char *program, const SuiteOptions *options, uint8_t *executed,
                      char message[MESSAGE_BYTES]);

/* Fills in a result for each program, printing them in order as TAP. `executed`, if not null, must be shared
 * memory. Reports an error and returns false if a process cannot be started. */
bool run_suite(const Programs *programs, const SuiteOptions *options, uint8_t *executed, TestResult *results);

/* Zeroed memory that child processes share, or null. It lasts as long as the process. */
void *allocate_shared(size_t size);
