/* The lanes in which a report shows the registers of an instruction. */
#pragma once

#include "sim/support/vector_operands.h"
#include "sim/trace/findings/divergence.h"

/* The first operand that has one of the roles and holds this byte of register `id`, or null. In A64 an
 * operand counts as holding all of its register. */
const VectorOperand *operand_holding(const VectorOperands *operands, HalfstepIsa isa, int id, unsigned byte,
                                     unsigned roles);

/* The lanes of a vector register that differs. If the instruction does not write that register, the device
 * may have put its result there, so they are those of the result. */
ValueType differing_lane_type(const HalfstepInstruction *insn, const Difference *difference);
