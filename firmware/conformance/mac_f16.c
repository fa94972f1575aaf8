/* Half-precision multiply-accumulate. A fused form is FPMulAdd(addend, n, m); a chained form is
 * FPAdd(addend, FPMul(n, m)). Each expected value follows from those definitions. */
#include "conformance.h"

enum { SIGN = 0x8000, INFINITE = 0x7c00, DEFAULT_NAN = 0x7e00 };

typedef struct {
    uint16_t value, flags;
} Outcome;

typedef struct {
    const char *why;
    unsigned control;
    uint16_t addend, n, m;
    Outcome fused, chained;
} Case;

/* clang-format off */
static const Case cases[] = {
    {"cancellation bares the product's low bits", 0, 0xbc02, 0x3c01, 0x3c01, {0x0010, 0}, {0x0000, IXC}},
    {"a tiny addend breaks the product's tie",    0, 0x0001, 0x3c02, 0x3d00, {0x3d03, IXC}, {0x3d02, IXC}},
    {"only the product overflows",                0, 0xfbff, 0x7bff, 0x4000, {0x7bff, 0}, {0x7c00, OFC | IXC}},
    {"the sum overflows",                         0, 0x7bff, 0x7bff, 0x3c00, {0x7c00, OFC | IXC}, {0x7c00, OFC | IXC}},
    {"the product underflows",                    0, 0x0001, 0x0001, 0x3800, {0x0002, UFC | IXC}, {0x0001, UFC | IXC}},
    {"tininess is judged before rounding",        0, 0x0000, 0x03ff, 0x3c01, {0x0400, UFC | IXC}, {0x0400, UFC | IXC}},
    {"exact cancellation gives +0",               0, 0xc600, 0x4000, 0x4200, {0x0000, 0}, {0x0000, 0}},
    {"two negative zeros give -0",                0, 0x8000, 0x8000, 0x3c00, {0x8000, 0}, {0x8000, 0}},
    {"infinity times zero",                       0, 0x3c00, 0x7c00, 0x0000, {0x7e00, IOC}, {0x7e00, IOC}},
    {"infinity minus infinity",                   0, 0xfc00, 0x7c00, 0x3c00, {0x7e00, IOC}, {0x7e00, IOC}},
    {"a quiet NaN plus infinity times zero",      0, 0x7e03, 0x7c00, 0x0000, {0x7e00, IOC}, {0x7e03, IOC}},
    {"the addend's NaN comes first",              0, 0x7e03, 0x7e01, 0x7e02, {0x7e03, 0}, {0x7e03, 0}},
    {"a signalling NaN beats quiet ones",         0, 0x7e03, 0x7e01, 0x7c02, {0x7e02, IOC}, {0x7e03, IOC}},
    {"DN replaces a NaN",                        DN, 0xfe03, 0x3c00, 0x3c00, {0x7e00, 0}, {0x7e00, 0}},
    {"FZ16 flushes inputs and sets no flag",   FZ16, 0x0001, 0x0200, 0x7800, {0x0000, 0}, {0x0000, 0}},
    {"a flushed result is not inexact",        FZ16, 0xbc02, 0x3c01, 0x3c01, {0x0000, UFC}, {0x0000, IXC}},
    {"FZ spares half precision",                 FZ, 0x0001, 0x0001, 0x3c00, {0x0002, 0}, {0x0002, 0}},
    {"rounding up",                        ROUND_UP, 0x3c00, 0x0400, 0x0400, {0x3c01, IXC}, {0x3c01, UFC | IXC}},
    {"cancellation rounds down to -0",   ROUND_DOWN, 0xc600, 0x4000, 0x4200, {0x8000, 0}, {0x8000, 0}},
    {"overflow towards zero is finite", ROUND_TO_ZERO, 0x7bff, 0x7bff, 0x3c00, {0x7bff, OFC | IXC}, {0x7bff, OFC | IXC}},
};
/* clang-format on */

enum { FUSED = 0, CHAINED = 1, MINUS_PRODUCT = 2, MINUS_ADDEND = 4, BY_ELEMENT_3 = 8 };

typedef struct {
    Instruction instruction;
    unsigned lanes, kind;
} Form;

static bool is_nan(uint16_t half)
{
    return (half & ~SIGN) > INFINITE;
}

static Vector negated(Vector halves)
{
    uint64_t signs = splat(SIGN, 2).u64[0];
    return (Vector){{halves.u64[0] ^ signs, halves.u64[1] ^ signs}};
}

/* Negating the inputs that the form negates makes every form compute addend + n * m. */
static void check_sum(const Form *form, Arithmetic *test)
{
    if (form->kind & MINUS_ADDEND)
        test->d = negated(test->d);
    if (form->kind & MINUS_PRODUCT)
        test->n = negated(test->n);
    if (form->kind & BY_ELEMENT_3)
        test->m = (Vector){.u16[3] = test->m.u16[3]};
    test->result_bytes = 2 * form->lanes;
    check_arithmetic(form->instruction, test);
}

static void check_case(const Form *form, const Case *row)
{
    Outcome want = form->kind & CHAINED ? row->chained : row->fused;
    unsigned control = row->control;
    if (AARCH32 && form->lanes > 1) {
        /* NEON always rounds to nearest and gives the default NaN, whatever FPSCR says. */
        if (control & ROUNDING)
            return;
        control |= ROUND_TO_ZERO;
        want.value = is_nan(want.value) ? DEFAULT_NAN : want.value;
    } else if (form->kind & CHAINED && form->kind & MINUS_PRODUCT &&
               (control & ROUNDING || is_nan(want.value))) {
        /* These negate the rounded product, which here is not the same as negating n. */
        return;
    }
    check_sum(form, &(Arithmetic){row->why, splat(row->addend, 2), splat(row->n, 2), splat(row->m, 2),
                                  control, splat(want.value, 2), 0, want.flags});
}

static void check_form(const Form *form)
{
    Arithmetic counting = {
        .why = "each lane has its own sum",
        .d.u16 = {0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700, 0x4800},      /* 1 to 8 */
        .n.u16 = {0x4800, 0x4700, 0x4600, 0x4500, 0x4400, 0x4200, 0x4000, 0x3c00},      /* 8 to 1 */
        .m = splat(0x4000, 2),                                                          /* 2 */
        .result.u16 = {0x4c40, 0x4c00, 0x4b80, 0x4b00, 0x4a80, 0x4a00, 0x4980, 0x4900}, /* 17 to 10 */
    };
    check_sum(form, &counting);
    for (size_t i = 0; i < COUNT(cases); i++)
        check_case(form, &cases[i]);
}

#define CHECK(text, lanes, kind) check_form(&(Form){INSTRUCTION(text), lanes, kind})

#ifdef __aarch64__
static void check_all(void)
{
    CHECK("fmadd h0, h1, h2, h0", 1, FUSED);
    CHECK("fmsub h0, h1, h2, h0", 1, FUSED | MINUS_PRODUCT);
    CHECK("fnmadd h0, h1, h2, h0", 1, FUSED | MINUS_PRODUCT | MINUS_ADDEND);
    CHECK("fnmsub h0, h1, h2, h0", 1, FUSED | MINUS_ADDEND);
    CHECK("fmla h0, h1, v2.h[3]", 1, FUSED | BY_ELEMENT_3);
    CHECK("fmla v0.4h, v1.4h, v2.4h", 4, FUSED);
    CHECK("fmla v0.8h, v1.8h, v2.8h", 8, FUSED);
    CHECK("fmls v0.8h, v1.8h, v2.8h", 8, FUSED | MINUS_PRODUCT);
    CHECK("fmla v0.8h, v1.8h, v2.h[3]", 8, FUSED | BY_ELEMENT_3);
    CHECK("fmls v0.4h, v1.4h, v2.h[3]", 4, FUSED | MINUS_PRODUCT | BY_ELEMENT_3);
    CHECK("fmul h3, h1, h2; fadd h0, h0, h3", 1, CHAINED);
    CHECK("fmul v3.8h, v1.8h, v2.8h; fadd v0.8h, v0.8h, v3.8h", 8, CHAINED);
}
#else
static void check_negated_product(void)
{
    static const Arithmetic tests[] = {
        {"the product's NaN is negated", {{0x3c00}}, {{0x7c00}}, {{0x0000}}, 0, {{0xfe00}}, 2, IOC},
        {"the product rounds before it is negated",
         {{0}},
         {{0x3c01}},
         {{0x3c01}},
         ROUND_UP,
         {{0xbc03}},
         2,
         IXC},
    };
    for (size_t i = 0; i < COUNT(tests); i++) {
        check_arithmetic(INSTRUCTION("vmls.f16 s0, s4, s8"), &tests[i]);
        check_arithmetic(INSTRUCTION("vnmla.f16 s0, s4, s8"), &tests[i]);
    }
}

static void check_all(void)
{
    CHECK("vfma.f16 s0, s4, s8", 1, FUSED);
    CHECK("vfms.f16 s0, s4, s8", 1, FUSED | MINUS_PRODUCT);
    CHECK("vfnma.f16 s0, s4, s8", 1, FUSED | MINUS_PRODUCT | MINUS_ADDEND);
    CHECK("vfnms.f16 s0, s4, s8", 1, FUSED | MINUS_ADDEND);
    CHECK("vmla.f16 s0, s4, s8", 1, CHAINED);
    CHECK("vmls.f16 s0, s4, s8", 1, CHAINED | MINUS_PRODUCT);
    CHECK("vnmla.f16 s0, s4, s8", 1, CHAINED | MINUS_PRODUCT | MINUS_ADDEND);
    CHECK("vnmls.f16 s0, s4, s8", 1, CHAINED | MINUS_ADDEND);
    check_negated_product();
    CHECK("vfma.f16 q0, q1, q2", 8, FUSED);
    CHECK("vfms.f16 d0, d2, d4", 4, FUSED | MINUS_PRODUCT);
    CHECK("vmla.f16 d0, d2, d4", 4, CHAINED);
    CHECK("vmls.f16 q0, q1, q2", 8, CHAINED | MINUS_PRODUCT);
    CHECK("vmla.f16 q0, q1, d4[3]", 8, CHAINED | BY_ELEMENT_3);
    CHECK("vmls.f16 d0, d2, d4[3]", 4, CHAINED | MINUS_PRODUCT | BY_ELEMENT_3);
}
#endif

int main(void)
{
    check_all();
    return finish("FP16 multiply-accumulate");
}
