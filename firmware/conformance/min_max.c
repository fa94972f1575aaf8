/* Vector minimum and maximum: lane by lane, pairwise and across lanes. Ordinary numbers are checked against
 * integer comparison, and zeros, subnormals and NaNs against FPMin, FPMax, FPMinNum and FPMaxNum. */
#include "conformance.h"

typedef enum { MIN, MAX, MIN_NUMBER, MAX_NUMBER } Operation;
typedef enum { SIGNED, UNSIGNED, FLOAT } Type;
typedef enum { EACH_LANE, PAIRWISE, ACROSS } Shape;

typedef struct {
    Instruction instruction;
    Operation operation;
    Type type;
    Shape shape;
    unsigned lane_bytes, bytes;
} Form;

typedef enum { ZERO, MINUS_ZERO, TINY, MINUS_ONE, MINUS_INF, QNAN, SNAN, QUIETED, DEFAULT_NAN } Special;

/* In half, single and double precision. */
static const uint64_t encodings[][3] = {
    [ZERO] = {0, 0, 0},
    [MINUS_ZERO] = {0x8000, 0x80000000, 0x8000000000000000},
    [TINY] = {1, 1, 1},
    [MINUS_ONE] = {0xbc00, 0xbf800000, 0xbff0000000000000},
    [MINUS_INF] = {0xfc00, 0xff800000, 0xfff0000000000000},
    [QNAN] = {0xfe01, 0xffc00001, 0xfff8000000000001},
    [SNAN] = {0x7c02, 0x7f800002, 0x7ff0000000000002},
    [QUIETED] = {0x7e02, 0x7fc00002, 0x7ff8000000000002},
    [DEFAULT_NAN] = {0x7e00, 0x7fc00000, 0x7ff8000000000000},
};

typedef struct {
    const char *why;
    Special a, b, results[4]; /* by Operation */
    unsigned control, flags;
} Case;

static const Case cases[] = {
    {"-0 is below +0", ZERO, MINUS_ZERO, {MINUS_ZERO, ZERO, MINUS_ZERO, ZERO}, 0, 0},
    {"negative numbers", MINUS_INF, MINUS_ONE, {MINUS_INF, MINUS_ONE, MINUS_INF, MINUS_ONE}, 0, 0},
    {"a quiet NaN and a number", QNAN, MINUS_ONE, {QNAN, QNAN, MINUS_ONE, MINUS_ONE}, 0, 0},
    {"a number and a signalling NaN", MINUS_ONE, SNAN, {QUIETED, QUIETED, QUIETED, QUIETED}, 0, IOC},
    {"a signalling NaN beats a quiet one", QNAN, SNAN, {QUIETED, QUIETED, QUIETED, QUIETED}, 0, IOC},
    {"a flushed subnormal", TINY, MINUS_ONE, {MINUS_ONE, ZERO, MINUS_ONE, ZERO}, FZ | FZ16, IDC},
};

static Arithmetic test = {.d = {{0x1111111111111111, 0x2222222222222222}}};

static void check(const Form *form)
{
    test.result_bytes = form->shape == ACROSS ? form->lane_bytes : form->bytes;
    check_arithmetic(form->instruction, &test);
}

static void check_case(const Form *form, const Case *row)
{
    unsigned size = form->lane_bytes, format = size / 4;
    uint64_t a = encodings[row->a][format], b = encodings[row->b][format];
    Special result = row->results[form->operation];
    test.why = row->why;
    test.control = row->control;
    test.flags = size == 2 ? row->flags & ~IDC : row->flags; /* FZ16 flushes silently */
    if (AARCH32) {
        /* NEON acts as if FZ and DN were set. */
        test.control &= ~FZ;
        result = result == QNAN || result == QUIETED ? DEFAULT_NAN : result;
    }
    if (form->shape == EACH_LANE) {
        test.n = splat(a, size);
        test.m = splat(b, size);
    } else {
        test.n = test.m = size == 8 ? (Vector){{a, b}} : splat(a | b << 8 * size, 2 * size);
    }
    test.result = splat(encodings[result][format], size);
    check(form);
}

/* Lanes are compared from their top byte down. Positive floating-point numbers are ordered like integers. */
static const uint8_t *choose(const Form *form, const uint8_t *a, const uint8_t *b)
{
    unsigned top = form->lane_bytes - 1, sign = form->type == SIGNED ? 0x80 : 0;
    int order = (a[top] ^ sign) - (b[top] ^ sign);
    while (order == 0 && top--)
        order = a[top] - b[top];
    return (order > 0) == (form->operation == MAX || form->operation == MAX_NUMBER) ? a : b;
}

static const uint8_t *expected_lane(const Form *form, unsigned offset)
{
    const uint8_t *n = test.n.u8, *m = test.m.u8;
    if (form->shape == EACH_LANE)
        return choose(form, n + offset, m + offset);
    if (form->shape == PAIRWISE) {
        const uint8_t *pair = 2 * offset < form->bytes ? n + 2 * offset : m + (2 * offset - form->bytes);
        return choose(form, pair, pair + form->lane_bytes);
    }
    const uint8_t *best = n;
    for (unsigned next = form->lane_bytes; next < form->bytes; next += form->lane_bytes)
        best = choose(form, best, n + next);
    return best;
}

static void check_ordinary_numbers(const Form *form)
{
    static const Vector integers[2] = {{{0x807f01ff7f80fe02, 0x13c5e97a00a4ff36}},
                                       {{0x7f80ff017f8002fe, 0xd2406b8c0091ff37}}};
    static const Vector positive_in_any_format[2] = {{{0x3c0142805140297f, 0x47113555181f6ace}},
                                                     {{0x4248120751413c00, 0x21a05bd2703c0e99}}};
    const Vector *operands = form->type == FLOAT ? positive_in_any_format : integers;
    test.why = "ordinary numbers";
    test.n = operands[0];
    test.m = operands[1];
    test.control = test.flags = 0;
    unsigned size = form->lane_bytes, end = form->shape == ACROSS ? size : form->bytes;
    for (unsigned offset = 0; offset < end; offset += size) {
        const uint8_t *lane = expected_lane(form, offset);
        for (unsigned i = 0; i < size; i++)
            test.result.u8[offset + i] = lane[i];
    }
    check(form);
}

static void check_form(const Form *form)
{
    check_ordinary_numbers(form);
    for (size_t i = 0; form->type == FLOAT && i < COUNT(cases); i++)
        check_case(form, &cases[i]);
}

/* The mnemonic is `before`, "min" or "max", then `after`. The rest are the last four fields of Form. */
#define BOTH(before, after, min, max, ...)                                  \
    check_form(&(Form){INSTRUCTION(before "min" after), min, __VA_ARGS__}); \
    check_form(&(Form){INSTRUCTION(before "max" after), max, __VA_ARGS__})

#ifdef __aarch64__
#define INTEGERS(after, ...)                         \
    BOTH("s", after, MIN, MAX, SIGNED, __VA_ARGS__); \
    BOTH("u", after, MIN, MAX, UNSIGNED, __VA_ARGS__)
#define FLOATS(after, ...)                          \
    BOTH("f", after, MIN, MAX, FLOAT, __VA_ARGS__); \
    BOTH("f", "nm" after, MIN_NUMBER, MAX_NUMBER, FLOAT, __VA_ARGS__)

static void check_all(void)
{
    INTEGERS(" v0.16b, v1.16b, v2.16b", EACH_LANE, 1, 16);
    INTEGERS(" v0.4h, v1.4h, v2.4h", EACH_LANE, 2, 8);
    INTEGERS(" v0.4s, v1.4s, v2.4s", EACH_LANE, 4, 16);
    INTEGERS("p v0.8b, v1.8b, v2.8b", PAIRWISE, 1, 8);
    INTEGERS("p v0.8h, v1.8h, v2.8h", PAIRWISE, 2, 16);
    INTEGERS("p v0.2s, v1.2s, v2.2s", PAIRWISE, 4, 8);
    INTEGERS("v b0, v1.16b", ACROSS, 1, 16);
    INTEGERS("v h0, v1.4h", ACROSS, 2, 8);
    INTEGERS("v s0, v1.4s", ACROSS, 4, 16);
    FLOATS(" v0.8h, v1.8h, v2.8h", EACH_LANE, 2, 16);
    FLOATS(" v0.2s, v1.2s, v2.2s", EACH_LANE, 4, 8);
    FLOATS(" v0.4s, v1.4s, v2.4s", EACH_LANE, 4, 16);
    FLOATS(" v0.2d, v1.2d, v2.2d", EACH_LANE, 8, 16);
    FLOATS("p v0.4h, v1.4h, v2.4h", PAIRWISE, 2, 8);
    FLOATS("p v0.4s, v1.4s, v2.4s", PAIRWISE, 4, 16);
    FLOATS("p d0, v1.2d", ACROSS, 8, 16);
    FLOATS("v h0, v1.8h", ACROSS, 2, 16);
    FLOATS("v s0, v1.4s", ACROSS, 4, 16);
}
#else
#define SHAPES(suffix, type, lane_bytes)                                        \
    BOTH("v", suffix " d0, d2, d4", MIN, MAX, type, EACH_LANE, lane_bytes, 8);  \
    BOTH("v", suffix " q0, q1, q2", MIN, MAX, type, EACH_LANE, lane_bytes, 16); \
    BOTH("vp", suffix " d0, d2, d4", MIN, MAX, type, PAIRWISE, lane_bytes, 8)

static void check_all(void)
{
    SHAPES(".s8", SIGNED, 1);
    SHAPES(".u8", UNSIGNED, 1);
    SHAPES(".s16", SIGNED, 2);
    SHAPES(".u16", UNSIGNED, 2);
    SHAPES(".s32", SIGNED, 4);
    SHAPES(".u32", UNSIGNED, 4);
    SHAPES(".f16", FLOAT, 2);
    SHAPES(".f32", FLOAT, 4);
    BOTH("v", "nm.f16 d0, d2, d4", MIN_NUMBER, MAX_NUMBER, FLOAT, EACH_LANE, 2, 8);
    BOTH("v", "nm.f16 q0, q1, q2", MIN_NUMBER, MAX_NUMBER, FLOAT, EACH_LANE, 2, 16);
    BOTH("v", "nm.f32 d0, d2, d4", MIN_NUMBER, MAX_NUMBER, FLOAT, EACH_LANE, 4, 8);
    BOTH("v", "nm.f32 q0, q1, q2", MIN_NUMBER, MAX_NUMBER, FLOAT, EACH_LANE, 4, 16);
}
#endif

int main(void)
{
    check_all();
    return finish("Vector minimum and maximum");
}
