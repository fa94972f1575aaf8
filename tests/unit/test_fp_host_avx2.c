/* The host kernels give the reference's answers, and keep realistic data away from it. */
#include "tests/unit/support/fp_host_calls.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const FpOperation operations[] = {FP_OP_ADD,
                                         FP_OP_SUB,
                                         FP_OP_MUL,
                                         FP_OP_MULX,
                                         FP_OP_DIV,
                                         FP_OP_SQRT,
                                         FP_OP_MUL_ADD,
                                         FP_OP_MUL_ADD_WIDENING,
                                         FP_OP_EXTREMUM,
                                         FP_OP_COMPARE,
                                         FP_OP_ROUND_TO_INTEGRAL,
                                         FP_OP_CONVERT,
                                         FP_OP_TO_FIXED,
                                         FP_OP_FROM_FIXED,
                                         FP_OP_BFLOAT_DOT_ADD,
                                         FP_OP_RECIPROCAL_ESTIMATE,
                                         FP_OP_RECIPROCAL_SQRT_ESTIMATE};

/* Any number of lanes that the call's operands and results have room for. */
static unsigned choose_lanes(FpCall *call, uint64_t *seed)
{
    unsigned lanes = 1 << fp_random(seed) % 4;
    while (lanes * fp_width(call->format) > 128 || lanes * fp_width(call->result_format) > 128)
        lanes /= 2;
    if (lanes > 1) {
        call->fixed.width = fp_width(call->format);
        call->fixed.fraction_bits %= call->fixed.width + 1;
    }
    return lanes;
}

static void agree_with_the_reference(void **state __attribute__((unused)))
{
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT(operations); i++) {
        unsigned taken = 0, rounds = operations[i] == FP_OP_MUL_ADD ? 600000 : 120000;
        for (unsigned round = 0; round < rounds; round++) {
            FpEnv env = fp_random_env(&seed);
            env.rounding = round % 16 ? FP_TO_NEAREST : env.rounding;
            env.flags = fp_random(&seed) & (FP_INEXACT | FP_UNDERFLOW);
            FpCall calls[8] = {fp_random_call(operations[i], FP_HALF + round % 3, &env, &seed)};
            unsigned lanes = choose_lanes(calls, &seed);
            /* Mostly repeat a lane, or one lane in many would nearly always be refused or raise every flag.
             */
            fp_random_operands(calls, &seed);
            for (unsigned lane = 1; lane < lanes; lane++) {
                calls[lane] = calls[lane - 1];
                if (fp_random(&seed) % lanes < 2)
                    fp_random_operands(&calls[lane], &seed);
            }
            HostVerdict verdict =
                host_check(lanes, calls, env, (uint128)fp_random(&seed) << 64 | fp_random(&seed));
            assert_int_not_equal(verdict, HOST_IS_WRONG);
            taken += verdict == HOST_AGREES;
        }
        assert_in_range(taken, rounds / 8, rounds);
    }
}

/* A multiple of 2^-fraction_bits, with `precision` bits. Half of them are zero, as after a ReLU. */
static uint64_t activation(FpFormat format, unsigned precision, unsigned fraction_bits, uint64_t *seed)
{
    uint64_t r = fp_random(seed), integer = r >> 63 ? 0 : sign_extend(r, precision + 1);
    return fp_from_fixed(format, (FpFixed){64, fraction_bits, true}, integer, FP_TO_NEAREST, &(FpEnv){0});
}

static void expect_all_taken(FpFormat format, unsigned precision, unsigned fraction_bits, uint8_t flags)
{
    static const FpOperation common[] = {FP_OP_ADD,
                                         FP_OP_SUB,
                                         FP_OP_MUL,
                                         FP_OP_MUL_ADD,
                                         FP_OP_EXTREMUM,
                                         FP_OP_COMPARE,
                                         FP_OP_ROUND_TO_INTEGRAL};
    uint64_t seed = 2;
    for (unsigned round = 0; round < 10000; round++) {
        FpEnv env = fp_random_env(&seed);
        env.rounding = FP_TO_NEAREST;
        env.flags = flags;
        FpCall calls[8] = {fp_random_call(common[round % COUNT(common)], format, &env, &seed)};
        unsigned lanes = choose_lanes(calls, &seed);
        for (unsigned lane = 0; lane < lanes; lane++) {
            calls[lane] = calls[0];
            for (unsigned position = 0; position < 3; position++)
                calls[lane].operands[position] = activation(format, precision, fraction_bits, &seed);
        }
        assert_int_equal(host_check(lanes, calls, env, ~(uint128)0), HOST_AGREES);
    }
}

static void take_sparse_data_in_every_flush_mode(void **state __attribute__((unused)))
{
    for (FpFormat format = FP_HALF; format <= FP_DOUBLE; format++)
        expect_all_taken(format, 60, 58, FP_INEXACT);
}

static void take_exact_data_while_inexact_is_clear(void **state __attribute__((unused)))
{
    for (FpFormat format = FP_HALF; format <= FP_DOUBLE; format++)
        expect_all_taken(format, 4, 1, 0);
}

static void take_subnormal_halves(void **state __attribute__((unused)))
{
    expect_all_taken(FP_HALF, 12, 24, 0);
    expect_all_taken(FP_HALF, 12, 18, FP_INEXACT);
}

static void take_infinite_bounds(void **state __attribute__((unused)))
{
    for (FpFormat format = FP_HALF; format <= FP_DOUBLE; format++) {
        FpCall call = {FP_OP_EXTREMUM, format, format, .operand_count = 2,
                       .operands = {fp_infinity(format, true), fp_infinity(format, false)}};
        assert_int_equal(host_check(1, &call, (FpEnv){.flush = true}, 0), HOST_AGREES);
    }
}

static void take_masks_of_minus_infinity(void **state __attribute__((unused)))
{
    static const FpOperation masked[] = {FP_OP_ADD, FP_OP_MUL, FP_OP_DIV, FP_OP_MUL_ADD};
    for (FpFormat format = FP_HALF; format <= FP_DOUBLE; format++) {
        for (size_t i = 0; i < COUNT(masked); i++) {
            uint64_t two = fp_power_of_two(format, 1);
            FpCall call = {masked[i], format, format, .operand_count = masked[i] == FP_OP_MUL_ADD ? 3 : 2,
                           .operands = {fp_infinity(format, true), two, two}};
            assert_int_equal(host_check(1, &call, (FpEnv){.flags = FP_INEXACT}, 0), HOST_AGREES);
        }
    }
}

static void estimate_from_every_leading_pattern(void **state __attribute__((unused)))
{
    for (uint32_t leading = 0; leading < 512; leading++) {
        uint32_t x = leading << 23;
        __m128i estimate;
        fp_host_unsigned_estimate(1, _mm_set1_epi32(x), false, &estimate);
        assert_int_equal(_mm_cvtsi128_si64(estimate), fp_unsigned_reciprocal_estimate(x));
        fp_host_unsigned_estimate(1, _mm_set1_epi32(x), true, &estimate);
        assert_int_equal(_mm_cvtsi128_si64(estimate), fp_unsigned_reciprocal_sqrt_estimate(x));
    }
}

static void round_a_fused_half_once(void **state __attribute__((unused)))
{
    __m128i result = {0};
    FpEnv env = {.flags = FP_INEXACT};
    assert_true(fp_host_mul_add(FP_HALF, 1, _mm_set1_epi16(0x0001), _mm_set1_epi16(0x3c02),
                                _mm_set1_epi16(0x3d00), 0, &result, &env));
    assert_int_equal(_mm_cvtsi128_si64(result), 0x3d03); /* through single precision it is 3d02 */
}

ANY_X86 int main(void)
{
    if (!host_has_kernels()) {
        puts("skipped: this CPU lacks AVX2, F16C, FMA or BMI2");
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agree_with_the_reference),
        cmocka_unit_test(take_sparse_data_in_every_flush_mode),
        cmocka_unit_test(take_exact_data_while_inexact_is_clear),
        cmocka_unit_test(take_subnormal_halves),
        cmocka_unit_test(take_infinite_bounds),
        cmocka_unit_test(take_masks_of_minus_infinity),
        cmocka_unit_test(estimate_from_every_leading_pattern),
        cmocka_unit_test(round_a_fused_half_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
