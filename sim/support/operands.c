#include "sim/support/operands.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `patterns` are globs, separated by spaces. */
static bool is_one_of(const char *mnemonic, const char *patterns)
{
    char pattern[32];
    for (int length; sscanf(patterns, "%31s%n", pattern, &length) == 1; patterns += length)
        if (fnmatch(pattern, mnemonic, 0) == 0)
            return true;
    return false;
}

static unsigned size_of_letter(char letter)
{
    static const char letters[] = "bhsdq";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? 1u << (found - letters) : 0;
}

static ValueType a64_type(const char *mnemonic, unsigned size, bool is_first)
{
    bool is_number = size > 1 && size < 16;
    if (is_first && is_one_of(mnemonic, "fcmeq fcmg? fcml[et] facg? fcvt?u"))
        return (ValueType){VALUE_UNSIGNED, size};
    if (is_first && is_one_of(mnemonic, "fcvt?s"))
        return (ValueType){VALUE_SIGNED, size};
    if (is_number && (is_one_of(mnemonic, "f* bf*") || (is_first && is_one_of(mnemonic, "?cvtf"))))
        return (ValueType){mnemonic[0] == 'b' && size == 2 ? VALUE_BFLOAT : VALUE_FLOAT, size};
    bool is_signed = is_one_of(mnemonic, "s* abs neg cmg? cml?") &&
                     !is_one_of(mnemonic, "st* sub* sha[12]* shl* shrn* s[lr]i") &&
                     !(is_first && is_one_of(mnemonic, "sq*un* sqshlu"));
    return (ValueType){is_signed ? VALUE_SIGNED : VALUE_UNSIGNED, size < 8 ? size : 8};
}

/* The first or the last data type of a mnemonic such as "vcvt.f32.s16". */
static ValueType suffix_type(const char *mnemonic, bool first, unsigned register_size)
{
    const char *dot = first ? strchr(mnemonic, '.') : strrchr(mnemonic, '.');
    char name[8] = "";
    ValueType type = {VALUE_UNSIGNED, register_size < 8 ? register_size : 8};
    if (dot)
        sscanf(dot, ".%7[a-z0-9]", name);
    if (name[0] != 'i' && value_type_named(name, &type))
        return type;
    unsigned bits = (unsigned)strtoul(name + (name[0] == 'i' || name[0] == 'p'), NULL, 10);
    if (bits >= 8 && bits <= 64)
        type.size = bits / 8;
    return type;
}

static ValueType aarch32_type(const char *mnemonic, unsigned size, unsigned position)
{
    bool is_first = position == 0;
    ValueType type = suffix_type(mnemonic, is_first, size);
    bool widens = is_one_of(mnemonic, "vaddl* vsubl* vab[ad]l* vmovl* vshll* vmull* vml[as]l* vqdm*l.* "
                                      "vpad[ad]l* vfm[as]l.*") &&
                  !is_one_of(mnemonic, "*l[est].* *l[est]");
    if (is_first && is_one_of(mnemonic, "*.bf16") && !is_one_of(mnemonic, "vcvt*"))
        type = (ValueType){VALUE_FLOAT, 4};
    else if (is_first && is_one_of(mnemonic, "v*dot.* v*mmla.*"))
        type.size = 4;
    else if ((is_first && widens) || (position < 2 && is_one_of(mnemonic, "vaddw* vsubw*")))
        type.size *= 2;
    else if (is_first && is_one_of(mnemonic, "v*movn.* vqmovun.* v*shrn.* v*shrun.* v*hn.*"))
        type.size /= 2;
    if (is_first && is_one_of(mnemonic, "vceq* vc[gl][et]* vacg* vq*un.* vqshlu*"))
        type.kind = VALUE_UNSIGNED;
    unsigned widest = size < 8 ? size : 8;
    type.size = type.size < widest ? type.size : widest;
    return type;
}

/* In A64, the index of a list follows its closing brace. */
static const char *index_after(const char *end, bool in_list)
{
    const char *at = in_list && *end != '[' ? strchr(end, '}') + 1 : end;
    return at[0] == '[' && isdigit((unsigned char)at[1]) ? at : NULL;
}

/* Returns the end of the operand's name, or null if it is no vector register. */
static const char *read_register(const char *text, bool a64, const char *mnemonic, unsigned position,
                                 VectorOperand *operand)
{
    if (!*text || !strchr(a64 ? "vbhsdq" : "sdq", *text) || !isdigit((unsigned char)text[1]))
        return NULL;
    char *end;
    unsigned number = (unsigned)strtoul(text + 1, &end, 10), size = size_of_letter(*text), lanes = 1;
    snprintf(operand->base, sizeof operand->base, "%.*s", (int)(end - text), text);
    if (*text == 'v' && *end == '.') {
        lanes = (unsigned)strtoul(end + 1, &end, 10);
        size = size_of_letter(*end++);
    }
    if (!size || *end == '_' || number >= 32)
        return NULL;
    operand->first = number * (a64 ? 16 : size);
    operand->size = size * (lanes ? lanes : 1);
    operand->type = a64 ? a64_type(mnemonic, size, position == 0) : aarch32_type(mnemonic, size, position);
    return operand->first + operand->size <= VECTOR_FILE_BYTES ? end : NULL;
}

static void select_lanes(VectorOperand *operand, const char *index, bool a64, const char *mnemonic)
{
    operand->is_element = index != NULL;
    if (index) {
        if (!a64)
            operand->size = is_one_of(mnemonic, "v*dot.*")  ? 4
                            : is_one_of(mnemonic, "vcmla*") ? 2 * operand->type.size
                                                            : operand->type.size;
        else if (is_one_of(mnemonic, "fcmla"))
            operand->size *= 2;
        operand->first += (unsigned)strtoul(index + 1, NULL, 10) * operand->size;
    } else if (!a64 && operand->size == 4 && value_is_float(operand->type) &&
               !is_one_of(mnemonic, "vcvtt* vins* vmovx* vfm[as]l.*")) {
        operand->size = operand->type.size;
    }
}

unsigned vector_operands(const HalfstepInstruction *insn, VectorOperand operands[MAX_VECTOR_OPERANDS])
{
    char mnemonic[32] = "";
    sscanf(insn->text, "%31s", mnemonic);
    bool a64 = insn->isa == HALFSTEP_A64, in_list = false;
    unsigned count = 0, position = 0;
    for (const char *at = insn->text + strlen(mnemonic); *at && count < MAX_VECTOR_OPERANDS; at++) {
        in_list = *at == '{' ? strchr(at, '}') != NULL : in_list && *at != '}';
        position += *at == ',' && !in_list;
        VectorOperand *operand = &operands[count];
        const char *end = strchr(" {", at[-1]) ? read_register(at, a64, mnemonic, position, operand) : NULL;
        if (!end)
            continue;
        const char *index = index_after(end, in_list);
        select_lanes(operand, index, a64, mnemonic);
        snprintf(operand->name, sizeof operand->name, "%.*s%.*s", (int)(end - at), at,
                 index ? (int)strcspn(index, "]") + 1 : 0, index ? index : "");
        count += operand->first + operand->size <= VECTOR_FILE_BYTES;
    }
    return count;
}
