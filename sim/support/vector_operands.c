#include "sim/support/vector_operands.h"

static ValueKind value_kind(HalfstepLaneKind kind)
{
    switch (kind) {
    case HALFSTEP_LANE_SIGNED: return VALUE_SIGNED;
    case HALFSTEP_LANE_FLOAT: return VALUE_FLOAT;
    case HALFSTEP_LANE_BFLOAT: return VALUE_BFLOAT;
    default: return VALUE_UNSIGNED;
    }
}

static VectorOperand view_of(const HalfstepOperand *operand, HalfstepClassSet classes)
{
    unsigned lane_size = operand->lane_bits / 8;
    VectorOperand view = {.described = *operand,
                          .first = 16 * (operand->reg.id - HALFSTEP_V0) + operand->reg.offset,
                          .size = operand->reg.size,
                          .type = {value_kind(operand->lane_kind), lane_size < 8 ? lane_size : 8}};
    view.is_only_copied = operand->lane_kind == HALFSTEP_LANE_BITS &&
                          halfstep_has_class(classes, HALFSTEP_CLASS_MOVES_ONLY) &&
                          !halfstep_has_class(classes, HALFSTEP_CLASS_PERMUTE);
    bool is_half_in_s_register =
        operand->reg.size == 4 && operand->first_lane == 0 && operand->lane_count == 1;
    if (operand->index >= 0 || is_half_in_s_register) {
        view.first += operand->first_lane * lane_size;
        view.size = operand->lane_count * lane_size;
    }
    return view;
}

VectorOperands vector_operands(const HalfstepInstruction *insn)
{
    HalfstepOperand all[HALFSTEP_MAX_OPERANDS] = {{.struct_size = sizeof *all}};
    size_t count = halfstep_list_operands(insn, all, HALFSTEP_MAX_OPERANDS);
    HalfstepClassSet classes = halfstep_classify(insn);
    VectorOperands operands = {0};
    for (size_t i = 0; i < count; i++)
        if (all[i].kind == HALFSTEP_OPERAND_VECTOR)
            operands.at[operands.count++] = view_of(&all[i], classes);
    /* A signed comparison gives -1 for true. */
    if (operands.at[0].described.lane_kind == HALFSTEP_LANE_MASK && operands.at[1].type.kind == VALUE_SIGNED)
        operands.at[0].type.kind = VALUE_SIGNED;
    return operands;
}

const VectorOperand *find_vector_operand(const VectorOperands *operands, int id, unsigned roles)
{
    for (const VectorOperand *operand = operands->at; operand < operands->at + operands->count; operand++)
        if (operand->described.reg.id == id && operand->described.roles & roles)
            return operand;
    return NULL;
}
