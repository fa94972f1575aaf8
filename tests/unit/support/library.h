/* What the tests of the public API share: small A64 programs, and an FP workload. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "halfstep.h"

enum { CODE = 0x40000000, DATA = 0x40100000, DEVICE = 0x10000000 };

/* A virt machine that is about to run the words, which are at CODE. Null on failure. */
HalfstepMachine *machine_running(const uint32_t *words, size_t size);
/* Fails the test if the register cannot be set. */
void set_register(HalfstepMachine *machine, const char *name, uint64_t value);

enum { WORKLOAD_ROUNDS = 600, WORKLOAD_STEPS = 15 * WORKLOAD_ROUNDS };

/* A loop of FP arithmetic in every precision, on values drawn from `seed` among which are subnormals. Each
 * round stores to `sink` once. After WORKLOAD_STEPS it has folded all its results into workload_digest(). */
HalfstepMachine *machine_with_workload(uint64_t seed, uint64_t sink);
uint64_t workload_digest(HalfstepMachine *machine);
