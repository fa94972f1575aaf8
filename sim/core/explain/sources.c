/* Which lanes of which registers meet in each calculation of an instruction. */
#include <string.h>

#include "isa/vector/fp_lanes.h"
#include "sim/core/explain/explanation.h"

bool is_operation(const Explanation *explanation, const char *name)
{
    return explanation->insn.entry >= 0 && strcmp(explanation->insn.operation->name, name) == 0;
}

bool is_reduction(const Explanation *explanation)
{
    return is_operation(explanation, "fp_min_max_across") || is_operation(explanation, "fp_add_pair") ||
           is_operation(explanation, "vector_across");
}

uint64_t operand_lane(const Cpu *cpu, const VectorOperand *operand, unsigned lane)
{
    uint64_t bits = 0;
    unsigned size = operand->type.size;
    memcpy(&bits, (const uint8_t *)cpu->regs.vector_words + operand->first + lane * size, size);
    return bits;
}

static LaneSource lane_source(const Explanation *explanation, const VectorOperand *operand, unsigned lane)
{
    bool is_single = operand_lane_count(operand) == 1;
    LaneSource source = {.is_lane = true,
                         .bits = operand_lane(explanation->before, operand, is_single ? 0 : lane)};
    if (!is_single)
        snprintf(source.name, sizeof source.name, "%s[%u]", operand->base, lane);
    else
        snprintf(source.name, sizeof source.name, "%s%s", operand->base,
                 operand->is_element ? strchr(operand->name, '[') : "");
    return source;
}

static char last_letter_of_mnemonic(const Explanation *explanation)
{
    return explanation->assembly.text[strcspn(explanation->assembly.text, " .") - 1];
}

static bool is_pairwise(const Explanation *explanation)
{
    return explanation->operand_count == 3 &&
           (explanation->insn.isa == ISA_A64 ? last_letter_of_mnemonic(explanation) == 'p'
                                             : explanation->assembly.text[1] == 'p');
}

static bool takes_lanes_out_of_order(const Explanation *explanation)
{
    const char *name = explanation->insn.operation->name;
    return strstr(name, "complex") || strstr(name, "bfloat");
}

/* FMLAL2, FCVTL2 and VCVTT take their narrow lanes from above the usual ones. */
static bool takes_upper_lanes(const Explanation *explanation, const VectorOperand *operand)
{
    return operand->type.size < explanation->operands[0].type.size &&
           (last_letter_of_mnemonic(explanation) == '2' ||
            strncmp(explanation->assembly.text, "vcvtt", 5) == 0);
}

/* Null if the operand is no vector register, as the zero of a comparison is not. */
static const VectorOperand *operand_at(const Explanation *explanation, unsigned position, unsigned count)
{
    const HalfstepStep *step = explanation->step;
    unsigned named = explanation->operand_count;
    bool has_destination = step->vector_written[0] || step->vector_written[1];
    unsigned index = count < 3 ? has_destination + position : position == 0 && named == 4 ? 3 : position;
    /* "Less than zero" is computed as "zero is greater". */
    if (count == 2 && named == 2 && has_destination &&
        explanation->insn.variant.parameters[0] == FP_ZERO_AGAINST)
        index = position ? 1 : named;
    return index < named ? &explanation->operands[index] : NULL;
}

LaneSource source_of(const Explanation *explanation, unsigned index, unsigned position, unsigned count)
{
    const VectorOperand *first = &explanation->operands[1];
    LaneSource source = {0};
    if (is_reduction(explanation) || is_pairwise(explanation)) {
        unsigned lanes = operand_lane_count(first), place = 2 * index + position;
        if (place < lanes || is_pairwise(explanation))
            return lane_source(explanation, first + place / lanes, place % lanes);
        snprintf(source.name, sizeof source.name, "step %u", place - lanes + 1);
        return source;
    }
    const VectorOperand *operand = operand_at(explanation, position, count);
    if (operand && !takes_lanes_out_of_order(explanation))
        return lane_source(explanation, operand,
                           index +
                               (takes_upper_lanes(explanation, operand) ? explanation->event_log->count : 0));
    if (count == 1 && explanation->step->general_read &&
        sscanf(explanation->assembly.text, "%*[^,], %8[^,]", source.name) == 1)
        return source;
    if (count == 2 && !operand)
        return (LaneSource){.name = "#0"};
    static const char *const roles[][3] = {
        {"operand"}, {"first", "second"}, {"addend", "factor 1", "factor 2"}};
    snprintf(source.name, sizeof source.name, "%s", roles[count - 1][position]);
    return source;
}
