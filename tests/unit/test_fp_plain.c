/* Plain C arithmetic gives the reference's answers, or none. */
#include "fp/half_lanes.h"
#include "fp/plain.h"
#include "tests/unit/support/fp_calls.h"

#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static bool perform_plainly(const FpCall *call, uint64_t *result, const FpEnv *env)
{
    const uint64_t *in = call->operands;
    switch (call->operation) {
    case FP_OP_ADD: return fp_plain_arithmetic(FP_PLAIN_ADD, call->format, in[0], in[1], result, env);
    case FP_OP_SUB: return fp_plain_arithmetic(FP_PLAIN_SUB, call->format, in[0], in[1], result, env);
    case FP_OP_DIV: return fp_plain_arithmetic(FP_PLAIN_DIV, call->format, in[0], in[1], result, env);
    case FP_OP_MUL_ADD:
        return fp_plain_mul_add(call->format, in[0], in[1], in[2], call->mac_flags, result, env);
    default: return fp_plain_arithmetic(FP_PLAIN_MUL, call->format, in[0], in[1], result, env);
    }
}

static void agree_with_the_reference(void **state __attribute__((unused)))
{
    static const FpOperation operations[] = {FP_OP_ADD,  FP_OP_SUB, FP_OP_MUL,
                                             FP_OP_MULX, FP_OP_DIV, FP_OP_MUL_ADD};
    if (!FP_PLAIN_IS_SAFE)
        skip();
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT(operations); i++) {
        unsigned taken = 0, rounds = 200000;
        for (unsigned round = 0; round < rounds; round++) {
            FpEnv env = round % 8 ? (FpEnv){0} : fp_random_env(&seed);
            env.flags = round % 7 ? FP_INEXACT : 0;
            FpCall call = fp_random_call(operations[i], FP_SINGLE + fp_random(&seed) % 2, &env, &seed);
            fp_random_operands(&call, &seed);
            FpOutcome got = {.flags = env.flags};
            if (perform_plainly(&call, &got.result, &env)) {
                assert_true(fp_outcomes_agree(&call, env, got, fp_perform(&call, env)));
                taken++;
            }
        }
        assert_in_range(taken, rounds / 5, rounds);
    }
}

static void refuse_a_fused_single_that_would_round_twice(void **state __attribute__((unused)))
{
    /* (1 + 2^-12)^2 is a tie, which the addend 2^-100 breaks upwards but a double loses. */
    const uint64_t addend = 0x0d800000, factor = 0x3f800800;
    FpEnv env = {.flags = FP_INEXACT};
    uint64_t result;
    assert_false(fp_plain_mul_add(FP_SINGLE, addend, factor, factor, 0, &result, &env));
    assert_int_equal(fp_mul_add(FP_SINGLE, addend, factor, factor, 0, &env), 0x3f801001);
}

/* One lane has the awkward operands, and the others are exact, so that the flags are that lane's alone. */
static void half_lanes_agree_in_any_host_mode(void **state __attribute__((unused)))
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    enum { ONE = 0x3c00, TWO = 0x4000 };
    uint64_t seed = 2;
    for (unsigned round = 0; round < 1000000; round++) {
        FpEnv env = round % 4 ? (FpEnv){0} : fp_random_env(&seed), used = env;
        FpCall call = fp_random_call(FP_OP_MUL_ADD, FP_HALF, &env, &seed);
        fp_random_operands(&call, &seed);
        unsigned count = fp_random(&seed) % 2 ? 8 : 4, lane = fp_random(&seed) % count;
        uint16_t in[3][FP_HALF_LANES], result[FP_HALF_LANES];
        for (unsigned k = 0; k < 3; k++) {
            if (round % 3 == 0)
                call.operands[k] = (uint16_t)fp_random(&seed);
            for (unsigned i = 0; i < FP_HALF_LANES; i++)
                in[k][i] = i == lane ? call.operands[k] : i >= count ? fp_random(&seed) : k ? TWO : ONE;
        }
        fesetround(host_modes[fp_random(&seed) % COUNT(host_modes)]);
        fp_half_mul_add_lanes(result, in[0], in[1], in[2], count, call.mac_flags, &used);
        fesetround(FE_TONEAREST);
        if (!fp_outcomes_agree(&call, env, (FpOutcome){result[lane], used.flags}, fp_perform(&call, env)) ||
            (count < FP_HALF_LANES && result[FP_HALF_LANES - 1]))
            fail();
    }
}

static void half_lanes_raise_no_flag_of_the_host(void **state __attribute__((unused)))
{
    uint64_t seed = 3;
    feclearexcept(FE_ALL_EXCEPT);
    for (unsigned round = 0; round < 200000; round++) {
        uint16_t in[3][FP_HALF_LANES], result[FP_HALF_LANES];
        for (unsigned i = 0; i < 3 * FP_HALF_LANES; i++)
            in[i % 3][i / 3] = fp_random(&seed);
        fp_half_mul_add_lanes(result, in[0], in[1], in[2], FP_HALF_LANES, 0, &(FpEnv){0});
    }
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agree_with_the_reference),
        cmocka_unit_test(half_lanes_agree_in_any_host_mode),
        cmocka_unit_test(half_lanes_raise_no_flag_of_the_host),
        cmocka_unit_test(refuse_a_fused_single_that_would_round_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
