/* The hook is told each step, and what it is told is true. */
#include "tests/unit/support/fp_calls.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct Recorder {
    FpHook hook;
    FpEvent events[32];
    char outline[33]; /* a letter for each event */
    unsigned count;
    FpEnv env;
} Recorder;

static void record(FpHook *hook, const FpEvent *event)
{
    static const char letters[] = {
        [FP_EVENT_BEGIN] = '(',   [FP_EVENT_OPERAND] = 'o',  [FP_EVENT_PRODUCT] = '*',
        [FP_EVENT_SUM] = '+',     [FP_EVENT_ROUNDING] = 'r', [FP_EVENT_NAN] = 'n',
        [FP_EVENT_INVALID] = '!', [FP_EVENT_EXTREMUM] = 'm', [FP_EVENT_END] = ')'};
    Recorder *recorder = (Recorder *)hook;
    assert_true(recorder->count < COUNT(recorder->events));
    recorder->outline[recorder->count] = letters[event->kind];
    recorder->events[recorder->count++] = *event;
}

static FpEnv *listen(Recorder *recorder, FpEnv env)
{
    *recorder = (Recorder){.hook = {record}, .env = env};
    recorder->env.hook = &recorder->hook;
    return &recorder->env;
}

static double real_value(FpReal a)
{
    return ldexp(a.sign ? -(double)a.significand : (double)a.significand, a.exponent);
}

static void fused_and_chained_steps(void **state __attribute__((unused)))
{
    Recorder r;
    fp_mul_add(FP_HALF, 0x0001, 0x3c02, 0x3d00, 0, listen(&r, (FpEnv){.lane = 5}));
    assert_string_equal(r.outline, "(ooo*+r)");
    assert_int_equal(r.events[4].lane, 5);
    assert_int_equal(r.events[1].operand.kind, FP_KIND_SUBNORMAL);
    assert_true(real_value(r.events[4].exact) == 0x1.40ap0);
    assert_true(real_value(r.events[5].exact) == 0x1.40ap0 + 0x1p-24);
    assert_int_equal(r.events[6].rounded.direction, FP_ROUNDED_UP);
    assert_true(r.events[6].rounded.error_ulps == 0.5 - 0x1p-14);

    fp_mul_add(FP_HALF, 0x0001, 0x3c02, 0x3d00, FP_MAC_CHAINED, listen(&r, (FpEnv){0}));
    assert_string_equal(r.outline, "(oo*roo+r)");
    assert_true(r.events[4].rounded.tie && r.events[4].rounded.error_ulps == -0.5);
    assert_int_equal(r.events[6].operand.position, FP_INTERMEDIATE);
    assert_int_equal(r.events[6].operand.bits, 0x3d02);
}

static void flags_that_were_already_set(void **state __attribute__((unused)))
{
    Recorder r;
    fp_div(FP_HALF, 0x3c00, 0x4200, listen(&r, (FpEnv){.flags = FP_INEXACT | FP_INVALID}));
    assert_string_equal(r.outline, "(oor)");
    assert_true(r.events[3].rounded.exact.truncated);
    assert_int_equal(r.events[4].end.flags, FP_INEXACT);
    assert_int_equal(r.env.flags, FP_INEXACT | FP_INVALID);
}

static void ends_of_the_range(void **state __attribute__((unused)))
{
    Recorder r;
    fp_add(FP_HALF, 0x8001, 0x3c00, listen(&r, (FpEnv){.flush_half = true}));
    assert_true(r.events[1].operand.flushed && r.events[1].operand.kind == FP_KIND_ZERO);

    fp_mul(FP_HALF, 0x8400, 0x3800, listen(&r, (FpEnv){.flush_half = true}));
    FpRounded rounded = r.events[4].rounded;
    assert_true(rounded.tiny && rounded.flushed && rounded.direction == FP_ROUNDED_UP &&
                rounded.error_ulps == 512);

    fp_mul(FP_HALF, 0x7bff, 0x4000, listen(&r, (FpEnv){.rounding = FP_TO_ZERO}));
    assert_true(r.events[4].rounded.overflowed && r.events[4].rounded.direction == FP_ROUNDED_DOWN);

    fp_to_fixed((FpFixed){32, 0, true}, FP_HALF, 0xc080, FP_TO_ZERO, listen(&r, (FpEnv){0}));
    rounded = r.events[2].rounded;
    assert_true(rounded.to_integer && rounded.result == 2 && rounded.error_ulps == 0.25);
}

static void why_a_nan_won(void **state __attribute__((unused)))
{
    static const struct {
        uint16_t x, y;
        unsigned position;
        FpNanReason reason;
    } cases[] = {{0x3c00, 0x7e01, 1, FP_NAN_IS_THE_ONLY_ONE},
                 {0x7e01, 0x7e02, 0, FP_NAN_COMES_FIRST},
                 {0x7e01, 0x7c02, 1, FP_NAN_IS_SIGNALLING}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Recorder r;
        fp_add(FP_HALF, cases[i].x, cases[i].y, listen(&r, (FpEnv){0}));
        FpNanChoice choice = r.events[r.count - 2].nan;
        assert_string_equal(r.outline, choice.quietened ? "(oo!n)" : "(oon)");
        assert_int_equal(choice.position, cases[i].position);
        assert_int_equal(choice.reason, cases[i].reason);
    }
}

static void why_it_was_invalid(void **state __attribute__((unused)))
{
    static const struct {
        FpOperation operation;
        uint16_t x, y;
        FpInvalidReason reason;
    } cases[] = {{FP_OP_SUB, 0x7c00, 0x7c00, FP_INVALID_INFINITY_MINUS_INFINITY},
                 {FP_OP_MUL, 0x0000, 0x7c00, FP_INVALID_ZERO_TIMES_INFINITY},
                 {FP_OP_DIV, 0x0000, 0x8000, FP_INVALID_ZERO_OVER_ZERO},
                 {FP_OP_DIV, 0x7c00, 0x7c00, FP_INVALID_INFINITY_OVER_INFINITY},
                 {FP_OP_SQRT, 0xbc00, 0, FP_INVALID_NEGATIVE_ROOT},
                 {FP_OP_COMPARE, 0x7e00, 0, FP_INVALID_UNORDERED},
                 {FP_OP_COMPARE, 0x7c01, 0, FP_INVALID_SIGNALLING_NAN},
                 {FP_OP_TO_FIXED, 0x7e00, 0, FP_INVALID_NAN_NOT_AVAILABLE},
                 {FP_OP_TO_FIXED, 0xbc00, 0, FP_INVALID_OUT_OF_RANGE}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Recorder r;
        FpCall call = {cases[i].operation, FP_HALF, .operands = {cases[i].x, cases[i].y}, .fixed.width = 32,
                       .signals = true};
        fp_perform(&call, *listen(&r, (FpEnv){0}));
        assert_int_equal(r.events[r.count - 2].kind, FP_EVENT_INVALID);
        assert_int_equal(r.events[r.count - 2].invalid, cases[i].reason);
    }
}

static void which_rule_chose_the_maximum(void **state __attribute__((unused)))
{
    static const struct {
        uint16_t x, y;
        FpExtremumRule rule;
        unsigned position;
    } cases[] = {{0x4000, 0x3c00, FP_RULE_ORDINARY, 0},
                 {0x8000, 0x0000, FP_RULE_SIGNED_ZEROS, 1},
                 {0x7e00, 0xbc00, FP_RULE_NUMBER_OVER_NAN, 1},
                 {0x7c01, 0xbc00, FP_RULE_NAN, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Recorder r;
        fp_extremum(FP_HALF, cases[i].x, cases[i].y, FP_MAX_NUMBER, listen(&r, (FpEnv){0}));
        assert_int_equal(r.events[3].kind, FP_EVENT_EXTREMUM);
        assert_int_equal(r.events[3].extremum.rule, cases[i].rule);
        assert_int_equal(r.events[3].extremum.position, cases[i].position);
    }
}

/* For a half, host doubles can hold the result, the ulp and very nearly the exact value. */
static void check_half_rounding(FpRounded rounded)
{
    int field = bits(rounded.result, 14, 10), exponent = rounded.exact.exponent;
    double result = ldexp((rounded.result & 0x3ff) + (field ? 0x400 : 0), (field ? field : 1) - 25);
    double exact = real_value(rounded.exact);
    for (uint128 rest = rounded.exact.significand; rest; rest >>= 1)
        exponent++;
    double error = ldexp(copysign(result, exact) - exact, exponent < -13 ? 24 : 11 - exponent);
    assert_true(rounded.error_ulps * rounded.direction >= 0);
    assert_true(fabs(error - rounded.error_ulps) < 0x1p-30);
}

static void every_call_adds_up(void **state __attribute__((unused)))
{
    uint64_t seed = 1;
    unsigned roundings = 0;
    for (unsigned round = 0; round < 60000; round++) {
        Recorder r;
        FpEnv env = *listen(&r, fp_random_env(&seed));
        FpCall call = fp_random_call(round % (FP_OP_RECIPROCAL_SQRT_STEP + 1), FP_HALF, &env, &seed);
        fp_random_operands(&call, &seed);
        FpOutcome outcome = fp_perform(&call, env);
        assert_true(r.outline[0] == '(' && r.outline[r.count - 1] == ')');
        assert_int_equal(r.events[r.count - 1].end.result, outcome.result);
        assert_int_equal(r.events[r.count - 1].end.flags, outcome.flags);
        for (unsigned i = 1; i < r.count - 1; i++) {
            const FpRounded *rounded = &r.events[i].rounded;
            assert_true(r.outline[i] != '(' && r.outline[i] != ')');
            if (r.outline[i] == 'r' && rounded->format == FP_HALF && !rounded->to_integer &&
                !rounded->overflowed) {
                check_half_rounding(*rounded);
                roundings++;
            }
        }
    }
    assert_true(roundings > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fused_and_chained_steps), cmocka_unit_test(flags_that_were_already_set),
        cmocka_unit_test(ends_of_the_range),       cmocka_unit_test(why_a_nan_won),
        cmocka_unit_test(why_it_was_invalid),      cmocka_unit_test(which_rule_chose_the_maximum),
        cmocka_unit_test(every_call_adds_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
