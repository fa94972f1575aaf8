/* Which lanes of which registers meet in each calculation of an instruction. */
#include <string.h>

#include "isa/parameters.h"
#include "isa/vector/fp_lanes.h"
#include "sim/core/explain/explanation.h"

uint64_t operand_lane(const Cpu *cpu, const VectorOperand *operand, unsigned lane)
{
    uint64_t bits = 0;
    unsigned size = operand->type.size;
    memcpy(&bits, (const uint8_t *)cpu->regs.vector_words + operand->first + lane * size, size);
    return bits;
}

/* `lane` counts from the first that the instruction uses. An element serves every lane. */
static LaneSource lane_source(const Explanation *explanation, const VectorOperand *operand, unsigned lane)
{
    const HalfstepOperand *described = &operand->described;
    bool is_single = operand_lane_count(operand) == 1;
    unsigned number = is_single ? 0 : described->first_lane + lane;
    LaneSource source = {.is_lane = true, .bits = operand_lane(explanation->before, operand, number)};
    int length = (int)strcspn(described->name, ".["); /* "v0", of "v0.8h" */
    if (is_single && !operand_is_element(operand))
        snprintf(source.name, sizeof source.name, "%.*s", length, described->name);
    else
        snprintf(source.name, sizeof source.name, "%.*s[%u]", length, described->name,
                 is_single ? described->first_lane : number);
    return source;
}

/* Complex numbers and BFloat16 values come in pairs, so lane i of the result is not made from lane i. */
static bool takes_lanes_out_of_order(const Explanation *explanation)
{
    const Operation *operation = explanation->insn.operation;
    const VectorOperands *vectors = &explanation->vectors;
    return operation == &operation_fp_complex_add || operation == &operation_fp_complex_multiply_add ||
           vectors->at[vectors->count - 1].described.lane_kind == HALFSTEP_LANE_BFLOAT;
}

/* "Less than zero" is computed as "zero is greater". */
static bool has_zero_first(const Insn *insn)
{
    return insn->operation == &operation_fp_compare_to_lanes &&
           parameters_of(&insn->variant).fp_compare_to_lanes.pairing == FP_ZERO_AGAINST;
}

/* Null if the operand is no vector register, as the zero of a comparison is not. A calculation with three
 * operands starts with the addend, which the syntax has last unless it is the destination. */
static const VectorOperand *operand_at(const Explanation *explanation, unsigned position, unsigned count)
{
    const VectorOperands *vectors = &explanation->vectors;
    bool has_destination = vectors->count && vectors->at[0].described.roles & HALFSTEP_ROLE_WRITE;
    unsigned index = count < 3                              ? has_destination + position
                     : position == 0 && vectors->count == 4 ? 3
                                                            : position;
    if (has_zero_first(&explanation->insn))
        index = position ? 1 : vectors->count;
    return index < vectors->count ? &vectors->at[index] : NULL;
}

static const char *role_of(unsigned position, unsigned count)
{
    if (count == 3)
        return position == 0 ? "addend" : position == 1 ? "factor 1" : "factor 2";
    return count == 1 ? "operand" : position == 0 ? "first" : "second";
}

LaneSource source_of(const Explanation *explanation, unsigned index, unsigned position, unsigned count)
{
    LaneSource source = {0};
    bool is_pairwise = has_class(explanation, HALFSTEP_CLASS_PAIRWISE);
    if (is_pairwise || has_class(explanation, HALFSTEP_CLASS_REDUCTION)) {
        const VectorOperand *first = &explanation->vectors.at[1];
        unsigned lanes = operand_lane_count(first), place = 2 * index + position;
        if (place < lanes || is_pairwise)
            return lane_source(explanation, first + place / lanes, place % lanes);
        snprintf(source.name, sizeof source.name, "step %u", place - lanes + 1);
        return source;
    }
    const VectorOperand *operand = operand_at(explanation, position, count);
    if (operand && !takes_lanes_out_of_order(explanation))
        return lane_source(explanation, operand, index);
    if (count == 2 && !operand)
        return (LaneSource){.name = "#0"};
    /* A conversion from a general register has that as its second operand, unless it is the zero register. */
    bool is_general = count == 1 && !operand && explanation->operand_count > 1;
    snprintf(source.name, sizeof source.name, "%s",
             is_general ? explanation->operands[1].name : role_of(position, count));
    return source;
}
