/* Seeded random calls in every format and mode, against MPFR. */
#include "tests/unit/support/fp_oracle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void ignore(FpHook *hook __attribute__((unused)), const FpEvent *event __attribute__((unused)))
{
}

static void check_operations(FpOperation first, FpOperation last, unsigned rounds)
{
    if (getenv("HALFSTEP_EMULATED"))
        rounds /= 10;
    uint64_t seed = first;
    FpHook hook = {ignore};
    for (FpOperation operation = first; operation <= last; operation++) {
        for (unsigned round = 0; round < rounds; round++) {
            FpEnv env = fp_random_env(&seed);
            FpCall call = fp_random_call(operation, FP_HALF + round % 3, &env, &seed);
            fp_random_operands(&call, &seed);
            FpOutcome want = fp_oracle(&call, env);
            assert_true(fp_outcomes_agree(&call, env, fp_perform(&call, env), want));
            env.hook = &hook; /* which selects the instrumented copy */
            assert_true(fp_outcomes_agree(&call, env, fp_perform(&call, env), want));
        }
    }
}

static void basic_arithmetic(void **state __attribute__((unused)))
{
    check_operations(FP_OP_ADD, FP_OP_SQRT, 90000);
}

static void multiply_accumulate(void **state __attribute__((unused)))
{
    check_operations(FP_OP_MUL_ADD, FP_OP_MUL_ADD, 400000);
    check_operations(FP_OP_MUL_ADD_WIDENING, FP_OP_BFLOAT_DOT_ADD, 40000);
    check_operations(FP_OP_RECIPROCAL_STEP, FP_OP_RECIPROCAL_SQRT_STEP, 60000);
}

static void comparison(void **state __attribute__((unused)))
{
    check_operations(FP_OP_EXTREMUM, FP_OP_COMPARE, 60000);
}

static void conversion(void **state __attribute__((unused)))
{
    check_operations(FP_OP_ROUND_TO_INTEGRAL, FP_OP_TO_JAVASCRIPT_INT, 120000);
}

static void estimates(void **state __attribute__((unused)))
{
    check_operations(FP_OP_RECIPROCAL_ESTIMATE, FP_OP_RECIPROCAL_EXPONENT, 30000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(basic_arithmetic), cmocka_unit_test(multiply_accumulate),
        cmocka_unit_test(comparison),       cmocka_unit_test(conversion),
        cmocka_unit_test(estimates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
