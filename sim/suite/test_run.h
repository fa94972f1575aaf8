/* Running one program of a suite, and checking its exit status, NAME.out and NAME.tarmac[.gz]. */
#pragma once

#include "sim/frontend/machine_options.h"
#include "sim/suite/line_patterns.h"
#include "sim/suite/programs.h"
#include "sim/trace/findings/ignore.h"
#include "sim/trace/report/junit.h"

typedef struct SuiteOptions {
    MachineOptions machine; /* but for the program */
    Ignore ignore;
    VerdictPatterns patterns;
    uint64_t jobs, seconds;
    bool update, sign_off;
} SuiteOptions;

enum { MESSAGE_BYTES = 1024 };

/* Runs one program, saying why it failed in `message` and giving details on standard error. Unless null,
 * `executed` gets a 1 for each table entry that ran. It sets a timer, and is meant for a process of its own.
 */
Outcome run_test(const Program *program, const SuiteOptions *options, uint8_t *executed,
                 char message[MESSAGE_BYTES]);
