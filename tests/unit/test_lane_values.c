/* Lane values to text and back, against MPFR. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <mpfr.h>

#include "fp/base.h"
#include "sim/frontend/lane_view.h"

static const ValueType f16 = {VALUE_FLOAT, 2}, f32 = {VALUE_FLOAT, 4}, f64 = {VALUE_FLOAT, 8},
                       bf16 = {VALUE_BFLOAT, 2};

static void assert_reads_back(ValueType type, uint64_t bits)
{
    char text[VALUE_TEXT_SIZE];
    uint64_t read = ~bits;
    assert_true(value_parse(type, value_format(type, bits, text), &read));
    assert_int_equal(read, bits);
}

static void printed_values_read_back(void **state __attribute__((unused)))
{
    for (uint64_t bits = 0; bits <= 0xffff; bits++)
        assert_reads_back(f16, bits);
    for (uint64_t i = 0, bits = 1; i < 2000; i++) {
        bits = bits * 6364136223846793005 + 1442695040888963407;
        assert_reads_back(f64, bits);
        assert_reads_back(f32, bits >> 32);
        assert_reads_back(bf16, bits >> 48);
    }
}

static void values_print_briefly(void **state __attribute__((unused)))
{
    const struct {
        ValueType type;
        uint64_t bits;
        const char *want;
    } cases[] = {
        {f16, 0x2e66, "0.1"},
        {f16, 0x7bff, "65504"},
        {f16, 0x8000, "-0"},
        {f16, 0x0001, "6e-08 (subnormal)"},
        {f16, 0xfc00, "-inf"},
        {f16, 0x7e00, "qNaN"},
        {f16, 0xfc01, "-sNaN(0x1)"},
        {f16, 0x2400, "0.01563"},
        {f32, 0x3dcccccd, "0.1"},
        {f32, 0x7f7fffff, "3.4028235e+38"},
        {bf16, 0x4049, "3.14"},
        {f64, 0x3fd3333333333334, "0.30000000000000004"},
        {{VALUE_SIGNED, 1}, 0x80, "-128"},
    };
    char text[VALUE_TEXT_SIZE];
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(value_describe(cases[i].type, cases[i].bits, text), cases[i].want);
}

/* A hair to either side of a tie is a tie once it has been rounded to a double. */
static void literals_are_rounded_once(void **state __attribute__((unused)))
{
    mpfr_t x;
    mpfr_init2(x, 120);
    for (uint64_t low = 0; low < 0x7bff; low += 7) {
        for (int side = -1; side <= 1; side++) {
            char text[200];
            uint64_t read = 0;
            mpfr_set_d(x, (float_to_double(f16, low) + float_to_double(f16, low + 1)) / 2, MPFR_RNDN);
            if (side)
                (side < 0 ? mpfr_nextbelow : mpfr_nextabove)(x);
            mpfr_snprintf(text, sizeof text, "%.60Re", x);
            assert_true(value_parse(f16, text, &read));
            assert_int_equal(read, low + (side ? side > 0 : low & 1));
        }
    }
    mpfr_clear(x);
}

static void views_name_the_right_bytes(void **state __attribute__((unused)))
{
    static const struct {
        HalfstepIsa isa;
        const char *view, *value, *want; /* want is V1 afterwards, or null if either is rejected */
    } cases[] = {
        {HALFSTEP_A64, "v1.8h", "1", "0x3c003c003c003c003c003c003c003c00"},
        {HALFSTEP_A64, "$V1.4H", "{1, -2}", "0x000000000000000000000000c0003c00"},
        {HALFSTEP_A64, "v1.h[3]", "65520", "0x00000000000000007c00000000000000"},
        {HALFSTEP_A64, "q1", "0x123456789abcdef01", "0x000000000000000123456789abcdef01"},
        {HALFSTEP_A32, "d3.s8", "-1,2", "0x00000000000002ff0000000000000000"},
        {HALFSTEP_A32, "s5.f16", "0xbe00", "0x00000000000000000000be0000000000"},
        {HALFSTEP_A32, "s5.f16[1]", "snan", "0x00000000000000007c01000000000000"},
        {HALFSTEP_A64, "v1.h[8]", "1", NULL},
        {HALFSTEP_A64, "d1.8h", "1", NULL},
        {HALFSTEP_A64, "v1.2d", "1,2,3", NULL},
        {HALFSTEP_A64, "v1.u8", "256", NULL},
        {HALFSTEP_A64, "h1", "0x10000", NULL},
        {HALFSTEP_A32, "v1.8h", "1", NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
        halfstep_reset(machine, cases[i].isa, 0);
        char error[LANE_ERROR_SIZE], text[64] = "";
        uint8_t bytes[MAX_VIEW_BYTES];
        LaneView view;
        bool accepted = lane_view_parse(machine, cases[i].view, &view, error) &&
                        lane_view_parse_value(view, cases[i].value, bytes, error);
        assert_int_equal(accepted, cases[i].want != NULL);
        if (accepted) {
            halfstep_write_register(machine, view.reg, bytes);
            halfstep_read_register(machine, (HalfstepRegister){HALFSTEP_V0 + 1, 0, 16}, bytes);
            FILE *stream = fmemopen(text, sizeof text, "w");
            lanes_print_bits(stream, bytes, 16);
            fclose(stream);
            assert_string_equal(text, cases[i].want);
        }
        halfstep_destroy(machine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_values_read_back),
        cmocka_unit_test(values_print_briefly),
        cmocka_unit_test(literals_are_rounded_once),
        cmocka_unit_test(views_name_the_right_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
