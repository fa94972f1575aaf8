/* Cases worked out by hand from the architecture, and what each known fault makes of them. */
#include "tests/unit/support/fp_calls.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    IOC = FP_INVALID,
    DZC = FP_DIVIDE_BY_ZERO,
    OFC = FP_OVERFLOW,
    UFC = FP_UNDERFLOW,
    IXC = FP_INEXACT,
    IDC = FP_INPUT_DENORMAL
};

typedef struct Case {
    const char *why;
    uint64_t operands[3];
    FpOutcome want;
    FpEnv env;
} Case;

static void check(FpCall call, const Case *cases, size_t count)
{
    for (const Case *c = cases; c < cases + count; c++) {
        for (unsigned i = 0; i < 3; i++)
            call.operands[i] = c->operands[i];
        call.rounding = c->env.rounding;
        if (!fp_outcomes_agree(&call, c->env, fp_perform(&call, c->env), c->want))
            fail_msg("%s", c->why);
    }
}

static void addition(void **state __attribute__((unused)))
{
    static const Case cases[] = {
        {"a tie goes to the even neighbour", {0x3c00, 0x1000}, {0x3c00, IXC}, {0}},
        {"which may be the upper one", {0x3c01, 0x1000}, {0x3c02, IXC}, {0}},
        {"x - x is +0", {0x3c00, 0xbc00}, {0x0000, 0}, {0}},
        {"but -0 when rounding down", {0x3c00, 0xbc00}, {0x8000, 0}, {.rounding = FP_TO_MINUS_INFINITY}},
        {"two -0 keep their sign", {0x8000, 0x8000}, {0x8000, 0}, {0}},
        {"opposite infinities are invalid", {0x7c00, 0xfc00}, {0x7e00, IOC}, {0}},
        {"65520 overflows", {0x7bff, 0x4c00}, {0x7c00, OFC | IXC}, {0}},
        {"unless it is truncated", {0x7bff, 0x4c00}, {0x7bff, IXC}, {.rounding = FP_TO_ZERO}},
        {"an exact subnormal is no underflow", {0x0400, 0x8001}, {0x03ff, 0}, {0}},
        {"FZ16 flushes an input silently", {0x0400, 0x8001}, {0x0400, 0}, {.flush_half = true}},
        {"a flushed result is not inexact", {0x0401, 0x8400}, {0x0000, UFC}, {.flush_half = true}},
        {"FZ leaves halves alone", {0x0001, 0x0001}, {0x0002, 0}, {.flush = true}},
        {"arithmetic ignores AHP", {0x7c00, 0xfbff}, {0x7c00, 0}, {.alternative_half = true}},
        {"the first quiet NaN wins", {0xfe01, 0x7e02}, {0xfe01, 0}, {0}},
        {"a signalling NaN beats a quiet one", {0x7e01, 0x7c02}, {0x7e02, IOC}, {0}},
        {"DN drops sign and payload", {0xfe01, 0x3c00}, {0x7e00, 0}, {.default_nan = true}},
        {"fault: the last NaN wins", {0xfe01, 0x7e02}, {0x7e02, 0}, {.injected_faults = FP_FAULT_NAN_ORDER}},
        {"fault: the first NaN wins",
         {0x7e01, 0x7c02},
         {0x7e01, IOC},
         {.injected_faults = FP_FAULT_FIRST_NAN_WINS}},
    };
    check((FpCall){.operation = FP_OP_ADD, .format = FP_HALF}, cases, COUNT(cases));
    static const Case singles[] = {
        {"subtraction does not negate a NaN", {0x3f800000, 0x7fc00001}, {0x7fc00001, 0}, {0}},
        {"FZ reports a flushed input", {0x3f800000, 0x00000001}, {0x3f800000, IDC}, {.flush = true}},
        {"even beside a NaN", {0x7fc00000, 0x00000001}, {0x7fc00000, IDC}, {.flush = true}},
        {"a distant term still borrows",
         {0x3f800000, 0x00000001},
         {0x3f7fffff, IXC},
         {.rounding = FP_TO_ZERO}},
    };
    check((FpCall){.operation = FP_OP_SUB, .format = FP_SINGLE}, singles, COUNT(singles));
}

static void multiplication_and_division(void **state __attribute__((unused)))
{
    static const Case products[] = {
        {"infinity times zero is invalid", {0x7c00, 0x0000}, {0x7e00, IOC}, {0}},
        {"so is infinity times a flushed input", {0x7c00, 0x0001}, {0x7e00, IOC}, {.flush_half = true}},
        {"tininess is judged before rounding", {0x03ff, 0x3c01}, {0x0400, UFC | IXC}, {0}},
        {"so is flushing", {0x07fe, 0x3801}, {0x0000, UFC}, {.flush_half = true}},
        {"half the least subnormal ties to zero", {0x8001, 0x3800}, {0x8000, UFC | IXC}, {0}},
        {"fault: tininess after rounding",
         {0x03ff, 0x3c01},
         {0x0400, IXC},
         {.injected_faults = FP_FAULT_TININESS_AFTER_ROUNDING}},
    };
    check((FpCall){.operation = FP_OP_MUL, .format = FP_HALF}, products, COUNT(products));
    static const Case extended[] = {{"FMULX makes that two", {0xfc00, 0x0000}, {0xc000, 0}, {0}}};
    check((FpCall){.operation = FP_OP_MULX, .format = FP_HALF}, extended, COUNT(extended));
    static const Case quotients[] = {
        {"a number over zero", {0x3c00, 0x8000}, {0xfc00, DZC}, {0}},
        {"infinity over zero raises nothing", {0x7c00, 0x0000}, {0x7c00, 0}, {0}},
        {"zero over zero is invalid", {0x0000, 0x0000}, {0x7e00, IOC}, {0}},
    };
    check((FpCall){.operation = FP_OP_DIV, .format = FP_HALF}, quotients, COUNT(quotients));
    static const Case roots[] = {
        {"the root of -0 is -0", {0x8000}, {0x8000, 0}, {0}},
        {"a negative subnormal has none", {0x8001}, {0x7e00, IOC}, {0}},
        {"unless it is flushed", {0x8001}, {0x8000, 0}, {.flush_half = true}},
    };
    check((FpCall){.operation = FP_OP_SQRT, .format = FP_HALF}, roots, COUNT(roots));
}

static void multiply_accumulate(void **state __attribute__((unused)))
{
    static const Case fused[] = {
        {"a tiny addend breaks a tie", {0x0001, 0x3c02, 0x3d00}, {0x3d03, IXC}, {0}},
        {"the product may exceed the range", {0xfbff, 0x7bff, 0x4000}, {0x7bff, 0}, {0}},
        {"the addend's NaN comes first", {0x7e01, 0x7e02, 0x7e03}, {0x7e01, 0}, {0}},
        {"an invalid product beats a quiet addend", {0x7e01, 0x7c00, 0x0000}, {0x7e00, IOC}, {0}},
        {"but not a signalling one", {0x7c01, 0x7c00, 0x0000}, {0x7e01, IOC}, {0}},
        {"fault: through single precision",
         {0x0001, 0x3c02, 0x3d00},
         {0x3d02, IXC},
         {.injected_faults = FP_FAULT_DOUBLE_ROUNDING}},
        {"fault: chained",
         {0xfbff, 0x7bff, 0x4000},
         {0x7c00, OFC | IXC},
         {.injected_faults = FP_FAULT_SWAP_FUSED_AND_CHAINED}},
        {"fault: the addend loses",
         {0x7e01, 0x7e02, 0x3c00},
         {0x7e02, 0},
         {.injected_faults = FP_FAULT_NAN_ORDER}},
    };
    FpCall call = {.operation = FP_OP_MUL_ADD, .format = FP_HALF};
    check(call, fused, COUNT(fused));
    static const Case chained[] = {
        {"the product is rounded first", {0x0001, 0x3c02, 0x3d00}, {0x3d02, IXC}, {0}},
        {"a quiet addend beats the quietened product", {0x7e01, 0x7c02, 0x3c00}, {0x7e01, IOC}, {0}},
        {"fault: fused",
         {0x0001, 0x3c02, 0x3d00},
         {0x3d03, IXC},
         {.injected_faults = FP_FAULT_SWAP_FUSED_AND_CHAINED}},
    };
    call.mac_flags = FP_MAC_CHAINED;
    check(call, chained, COUNT(chained));
    static const Case negated[] = {
        {"VMLS negates after rounding",
         {0x0000, 0x3c01, 0x3c01},
         {0xbc03, IXC},
         {.rounding = FP_TO_PLUS_INFINITY}},
        {"and negates the default NaN", {0x0000, 0x7c00, 0x0000}, {0xfe00, IOC}, {0}},
    };
    call.mac_flags = FP_MAC_CHAINED | FP_MAC_NEGATE_PRODUCT;
    check(call, negated, COUNT(negated));
    static const Case widening[] = {
        {"a half NaN is widened", {0, 0x7c01, 0x3c00}, {0x7fc02000, IOC}, {0}},
        {"FZ16 governs the factors", {0, 0x0001, 0x3c00}, {0, 0}, {.flush_half = true}},
        {"and FZ does not", {0, 0x0001, 0x3c00}, {0x33800000, 0}, {.flush = true}},
    };
    check((FpCall){.operation = FP_OP_MUL_ADD_WIDENING}, widening, COUNT(widening));
    static const Case dots[] = {
        {"BFDOT rounds to odd, silently", {0x3f800000, 0x3080, 0x3f80}, {0x3f800001, 0}, {0}},
        {"yet overflows to infinity", {0, 0x7f00, 0x7f00}, {0x7f800000, 0}, {0}},
        {"and always flushes", {0, 0x0001, 0x7f00}, {0, 0}, {0}},
    };
    check((FpCall){.operation = FP_OP_BFLOAT_DOT_ADD}, dots, COUNT(dots));
}

static void minimum(void **state __attribute__((unused)))
{
    static const Case plain[] = {
        {"-0 is below +0", {0x0000, 0x8000}, {0x8000, 0}, {0}},
        {"a NaN propagates", {0x3c00, 0x7e01}, {0x7e01, 0}, {0}},
        {"the result is the flushed input", {0x8001, 0x3c00}, {0x8000, 0}, {.flush_half = true}},
        {"fault: MINNM", {0x3c00, 0x7e01}, {0x3c00, 0}, {.injected_faults = FP_FAULT_SWAP_MIN_AND_MINNM}},
    };
    check((FpCall){.operation = FP_OP_EXTREMUM, .format = FP_HALF, .which = FP_MIN}, plain, COUNT(plain));
    static const Case number[] = {
        {"a number beats a quiet NaN", {0x7e01, 0x7c00}, {0x7c00, 0}, {0}},
        {"but not a signalling one", {0x3c00, 0x7c01}, {0x7e01, IOC}, {0}},
        {"of two quiet NaNs, the first", {0x7e01, 0x7e02}, {0x7e01, 0}, {0}},
        {"fault: MIN", {0x7e01, 0x3c00}, {0x7e01, 0}, {.injected_faults = FP_FAULT_SWAP_MIN_AND_MINNM}},
    };
    check((FpCall){.operation = FP_OP_EXTREMUM, .format = FP_HALF, .which = FP_MIN_NUMBER}, number,
          COUNT(number));
}

static void conversion(void **state __attribute__((unused)))
{
    static const Case narrowing[] = {
        {"FZ16 does not apply", {0x33800000}, {0x0001, 0}, {.flush_half = true}},
        {"a payload too low to fit is lost", {0xff800001}, {0xfe00, IOC}, {0}},
        {"AHP reaches 131008", {0x47ffe000}, {0x7fff, 0}, {.alternative_half = true}},
        {"and saturates as invalid, not inexact", {0x47fff000}, {0x7fff, IOC}, {.alternative_half = true}},
        {"AHP makes a NaN zero", {0xffc00000}, {0x8000, IOC}, {.alternative_half = true}},
    };
    check((FpCall){.operation = FP_OP_CONVERT, .format = FP_SINGLE, .result_format = FP_HALF}, narrowing,
          COUNT(narrowing));
    static const Case to_odd[] = {
        {"rounding to odd", {0x3ff0000000000001}, {0x3f800001, IXC}, {.rounding = FP_TO_ODD}},
        {"never reaches infinity", {0x7fe0000000000000}, {0x7f7fffff, OFC | IXC}, {.rounding = FP_TO_ODD}},
    };
    check((FpCall){.operation = FP_OP_CONVERT, .format = FP_DOUBLE, .result_format = FP_SINGLE}, to_odd,
          COUNT(to_odd));
    static const Case to_unsigned[] = {
        {"-0.5 truncates into range", {0xb800}, {0, IXC}, {.rounding = FP_TO_ZERO}},
        {"or rounds out of it", {0xb800}, {0, IOC}, {.rounding = FP_TIES_AWAY}},
        {"infinity saturates", {0x7c00}, {0xffff, IOC}, {0}},
        {"a NaN is zero", {0x7e00}, {0, IOC}, {0}},
    };
    check((FpCall){.operation = FP_OP_TO_FIXED, .format = FP_HALF, .fixed = {16, 0, false}}, to_unsigned,
          COUNT(to_unsigned));
    static const Case to_signed[] = {
        {"-2^63 fits", {0xc3e0000000000000}, {0x8000000000000000, 0}, {0}},
        {"2^63 does not", {0x43e0000000000000}, {0x7fffffffffffffff, IOC}, {0}},
    };
    check((FpCall){.operation = FP_OP_TO_FIXED, .format = FP_DOUBLE, .fixed = {64, 0, true}}, to_signed,
          COUNT(to_signed));
}

static void javascript_exactness(void **state __attribute__((unused)))
{
    static const struct {
        const char *why;
        uint64_t x;
        uint32_t want;
        bool exact;
    } cases[] = {
        {"-2^31 is exact", 0xc1e0000000000000, 0x80000000, true},
        {"+0 is exact", 0, 0, true},
        {"-0 is not", 0x8000000000000000, 0, false},
        {"nor is a flushed subnormal", 1, 0, false},
        {"nor 1.5", 0x3ff8000000000000, 1, false},
        {"2^32 + 1 wraps", 0x41f0000000100000, 1, false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        FpEnv env = {.flags = FP_INEXACT, .flush = true};
        bool exact;
        if (fp_to_javascript_int(cases[i].x, &exact, &env) != cases[i].want || exact != cases[i].exact)
            fail_msg("%s", cases[i].why);
        assert_true(env.flags & FP_INEXACT);
    }
}

static void unsigned_estimates(void **state __attribute__((unused)))
{
    assert_int_equal(fp_unsigned_reciprocal_estimate(0x7fffffff), 0xffffffff);
    assert_int_equal(fp_unsigned_reciprocal_estimate(0x80000000), 0xff800000);
    assert_int_equal(fp_unsigned_reciprocal_estimate(0xffffffff), 0x80000000);
    assert_int_equal(fp_unsigned_reciprocal_sqrt_estimate(0x3fffffff), 0xffffffff);
    assert_int_equal(fp_unsigned_reciprocal_sqrt_estimate(0x40000000), 0xff800000);
    assert_int_equal(fp_unsigned_reciprocal_sqrt_estimate(0x80000000), 0xb4800000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addition),
        cmocka_unit_test(multiplication_and_division),
        cmocka_unit_test(multiply_accumulate),
        cmocka_unit_test(minimum),
        cmocka_unit_test(conversion),
        cmocka_unit_test(javascript_exactness),
        cmocka_unit_test(unsigned_estimates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
