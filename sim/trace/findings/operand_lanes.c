#include "sim/trace/findings/operand_lanes.h"

const VectorOperand *operand_holding(const VectorOperands *operands, HalfstepIsa isa, int id, unsigned byte,
                                     unsigned roles)
{
    for (const VectorOperand *operand = operands->at; operand < operands->at + operands->count; operand++) {
        HalfstepRegister reg = operand->described.reg;
        if (reg.id == id && operand->described.roles & roles &&
            (isa == HALFSTEP_A64 || byte - reg.offset < reg.size))
            return operand;
    }
    return NULL;
}

/* The operand through which the instruction writes the register that differs, or null. */
static const VectorOperand *result_operand(const HalfstepInstruction *insn, const VectorOperands *operands,
                                           const Difference *difference)
{
    const VectorOperand *operand = NULL;
    for (unsigned i = 0; i < difference->size && !operand; i++)
        operand =
            operand_holding(operands, insn->isa, difference->id, difference->offset + i, HALFSTEP_ROLE_WRITE);
    return operand;
}

ValueType differing_lane_type(const HalfstepInstruction *insn, const Difference *difference)
{
    VectorOperands operands = vector_operands(insn);
    if (!operands.count)
        return (ValueType){VALUE_UNSIGNED, insn->isa == HALFSTEP_A64 ? 8 : 4};
    const VectorOperand *operand = result_operand(insn, &operands, difference);
    return (operand ? operand : &operands.at[0])->type; /* assembly puts a result first */
}
