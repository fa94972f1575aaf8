#include "sim/trace/check/lanes.h"

#include <stdlib.h>
#include <string.h>

static unsigned size_of_letter(char letter)
{
    const char *letters = "bhsd", *at = letter ? strchr(letters, letter) : NULL;
    return at ? 1u << (at - letters) : 8;
}

/* Reads the first operand that is vector register `number`, or any vector register if that is negative. */
static LaneType a64_operand_type(const char *text, int number, bool is_float)
{
    for (const char *p = strchr(text, ' '); p; p = strchr(p + 1, ' ')) {
        const char *name = p + 1 + (p[1] == '{');
        if (!*name || !strchr("vbhsdq", *name) || !is_digit(name[1]))
            continue;
        char *end;
        if (strtol(name + 1, &end, 10) != number && number >= 0)
            continue;
        bool is_scalar = *name != 'v';
        unsigned size = size_of_letter(is_scalar ? *name : end[strspn(end, ".0123456789")]);
        return (LaneType){size, is_float && size > 1, is_scalar && *name != 'q'};
    }
    return (LaneType){8, false, false};
}

/* Reads the first or the last data type of a mnemonic such as "vcvt.f32.s16". */
static LaneType aarch32_suffix_type(const char *text, bool last)
{
    size_t length = strcspn(text, " ");
    const char *dot = last ? memrchr(text, '.', length) : memchr(text, '.', length);
    unsigned bits = dot ? (unsigned)strtoul(dot + strcspn(dot, "0123456789 "), NULL, 10) : 0;
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return (LaneType){4, false, false};
    return (LaneType){bits / 8, dot[1] == 'f' && bits > 8, text[length] && text[length + 1] == 's'};
}

LaneType input_lane_type(const HalfstepInstruction *insn, int id)
{
    if (insn->isa != HALFSTEP_A64)
        return aarch32_suffix_type(insn->text, true);
    return a64_operand_type(insn->text, id - HALFSTEP_V0, insn->text[0] == 'f');
}

LaneType result_lane_type(const HalfstepInstruction *insn)
{
    static const char *const gives_integers[] = {
        "fcmeq", "fcmg",   "fcmle",  "fcmlt", "fac", "fcvtz", "fcvta", "fcvtm",
        "fcvtp", "fcvtns", "fcvtnu", "vceq",  "vcg", "vcl",   "vac",   NULL,
    };
    const char *text = insn->text;
    LaneType type = insn->isa == HALFSTEP_A64
                        ? a64_operand_type(text, -1, text[0] == 'f' || starts_with(text + 1, "cvtf"))
                        : aarch32_suffix_type(text, false);
    type.is_float &= !starts_with_any(text, gives_integers);
    return type;
}

static uint64_t magnitude(uint64_t bits, unsigned size)
{
    return bits & (uint64_t)(byte_mask(size) >> 1);
}

bool ulp_distance(uint64_t a, uint64_t b, unsigned size, uint64_t *distance)
{
    uint64_t x = magnitude(a, size), y = magnitude(b, size);
    bool same_sign = (a ^ x) == (b ^ y);
    *distance = !same_sign ? x + y : x > y ? x - y : y - x;
    ValueType type = {VALUE_FLOAT, size};
    return float_class(type, a) < FLOAT_QUIET_NAN && float_class(type, b) < FLOAT_QUIET_NAN;
}
