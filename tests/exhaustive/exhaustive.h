/* What the exhaustive programs share. Each takes the name of a part and a sampling interval, and stops at
 * the first wrong answer. */
#pragma once

#include "tests/unit/support/fp_host_calls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct Part {
    const char *name;
    /* Checks one case in `interval`, and returns how many that was. */
    uint64_t (*run)(unsigned interval);
} Part;

ANY_X86 static inline int run_part(const Part *parts, size_t count, int argc, char **argv)
{
    if (!host_has_kernels()) {
        fprintf(stderr, "%s: this CPU lacks AVX2, F16C, FMA or BMI2\n", argv[0]);
        return 2;
    }
    char *end = NULL;
    long interval = argc == 3 ? strtol(argv[2], &end, 10) : 0;
    for (size_t i = 0; i < count && interval >= 1 && interval <= 65535 && !*end; i++) {
        if (strcmp(argv[1], parts[i].name) == 0) {
            uint64_t cases = parts[i].run(interval);
            printf("%s: all %" PRIu64 " cases agree%s\n", argv[1], cases, interval > 1 ? " (a sample)" : "");
            return 0;
        }
    }
    fprintf(stderr, "usage: %s PART INTERVAL, where INTERVAL is 1 to 65535\n", argv[0]);
    return 2;
}

/* Eight lanes of halves, and what each should give. */
typedef struct Batch {
    uint16_t operands[3][8] __attribute__((aligned(16)));
    uint16_t want[8] __attribute__((aligned(16)));
    uint8_t flags[16]
        __attribute__((aligned(16))); /* eight, in a whole vector so that a copy does not stall */
} Batch;

__attribute__((noreturn, cold)) static inline void fail_lane(const char *who, FpCall call, FpEnv env,
                                                             const Batch *batch, unsigned lane, FpOutcome got,
                                                             FpOutcome want)
{
    for (unsigned position = 0; position < 3; position++)
        call.operands[position] = batch->operands[position][lane];
    fprintf(stderr, "%s is wrong in lane %u:\n", who, lane);
    fp_outcomes_agree(&call, env, got, want);
    exit(1);
}

/* The flags of the lanes from `first` on, together. */
INLINE uint8_t flags_of(const Batch *batch, unsigned first, unsigned lanes)
{
    uint64_t all;
    memcpy(&all, batch->flags, sizeof all);
    all |= all >> 32;
    all |= all >> 16;
    return lanes == 1 ? batch->flags[first] : all | all >> 8;
}

/* A kernel loads the flags and modes as one word, and would wait long for stores of single bytes. */
INLINE void copy_in_one_store(FpEnv *copy, FpEnv env)
{
    uint64_t word = env.flags | env.rounding << 8 * offsetof(FpEnv, rounding) | env.flush * FP_HOST_FZ |
                    env.flush_half * FP_HOST_FZ16 |
                    (uint64_t)env.default_nan << 8 * offsetof(FpEnv, default_nan);
    __asm__("" : "+r"(word));
    *copy = (FpEnv){0};
    memcpy(copy, &word, sizeof word);
}

/* Runs the kernel on all eight lanes of the batch, or on the one numbered `first`. */
INLINE void check_kernel(FpCall call, FpEnv env, const Batch *batch, unsigned first, unsigned lanes)
{
    __m128i in[3], out;
    for (unsigned position = 0; position < 3; position++)
        in[position] = lanes == 1 ? _mm_set1_epi16(batch->operands[position][first])
                                  : _mm_load_si128((const __m128i *)batch->operands[position]);
    uint8_t flags = env.flags | flags_of(batch, first, lanes);
    FpEnv after;
    copy_in_one_store(&after, env);
    uint32_t word;
    if (lanes == 1 && host_word_kernel(&call, in, &word, &after) &&
        UNLIKELY(word != batch->want[first] || flags != env.flags))
        fail_lane("the kernel for words", call, env, batch, first, (FpOutcome){word, env.flags},
                  (FpOutcome){batch->want[first], flags});
    if (!host_kernel(FP_HALF, lanes, &call, in, &out, &after))
        abort(); /* none of these kernels may decline */
    __m128i want =
        lanes == 1 ? _mm_cvtsi32_si128(batch->want[first]) : _mm_load_si128((const __m128i *)batch->want);
    unsigned wrong = 0xffff ^ _mm_movemask_epi8(_mm_cmpeq_epi16(out, want));
    if (LIKELY(!wrong && after.flags == flags))
        return;
    unsigned lane = wrong ? lowest_bit(wrong) / 2 % lanes : 0;
    fail_lane("the host kernel", call, env, batch, first + lane,
              (FpOutcome){((__v8hu)out)[lane], after.flags}, (FpOutcome){batch->want[first + lane], flags});
}

/* With no earlier flags, the general routine must find every flag. It does for a scalar just what it does for
 * a vector, so one lane is enough to show that, and `turn` says which. The usual case needs Inexact, and
 * takes more with each further flag. */
INLINE void check_kernels(FpCall call, FpEnv env, const Batch *batch, unsigned turn)
{
    const uint8_t every_flag = FP_INEXACT | FP_UNDERFLOW | FP_OVERFLOW | FP_INVALID;
    check_kernel(call, env, batch, 0, 8);
    env.flags = turn & 8 ? every_flag : FP_INEXACT;
    check_kernel(call, env, batch, 0, 8);
    if (env.rounding != FP_TO_NEAREST)
        return;
    env.flags ^= every_flag & ~FP_INEXACT;
    check_kernel(call, env, batch, 0, 8);
    env.flags = 0;
    check_kernel(call, env, batch, turn % 8, 1);
    env.flags = FP_INEXACT;
    for (unsigned lane = 0; lane < 8; lane++)
        check_kernel(call, env, batch, lane, 1);
}
