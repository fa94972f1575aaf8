/* Minima and maxima: a row for each choice, with the rule that decided it. */
#include "isa/vector/reduce.h"
#include "sim/core/explain/explanation.h"

static void print_value(FILE *out, const char *name, ValueType type, uint64_t bits)
{
    char text[VALUE_TEXT_SIZE];
    fprintf(out, "\t%s\t", name);
    print_bits(out, bits, type.size);
    fprintf(out, "\t%s", value_format(type, bits, text));
}

static void print_title(const Report *report, unsigned index, unsigned count)
{
    if (count > 1)
        fprintf(report->out, is_reduction(report) ? "step %u" : "lane %u", index + is_reduction(report));
}

/* After flushing. The two operands are the first events of an extremum. */
static bool has_equal_operands(const Calculation *calculation)
{
    const FpOperand *x = &calculation->events[0].operand, *y = &calculation->events[1].operand;
    return x->bits == y->bits || (x->kind == FP_KIND_ZERO && y->kind == FP_KIND_ZERO);
}

static void remark_on_rule(const Report *report, unsigned index, const FpEvent *event, unsigned *remarks)
{
    const FpCall *call = &report->transcript->calculations[index].call;
    FILE *out = report->out;
    bool is_minimum = call->which == FP_MIN || call->which == FP_MIN_NUMBER;
    bool prefers_numbers = call->which == FP_MIN_NUMBER || call->which == FP_MAX_NUMBER;
    Source winner = source_of(report, index, event->extremum.position, 2);
    ValueType type = type_of_format(call->format);
    bool has_one_nan = (float_class(type, call->operands[0]) >= FLOAT_QUIET_NAN) !=
                       (float_class(type, call->operands[1]) >= FLOAT_QUIET_NAN);
    switch (event->extremum.rule) {
    case FP_RULE_ORDINARY:
        if (has_equal_operands(&report->transcript->calculations[index]))
            add_remark(out, remarks, "equal");
        else
            add_remark(out, remarks, "%s is %s", winner.name, is_minimum ? "smaller" : "larger");
        break;
    case FP_RULE_SIGNED_ZEROS: add_remark(out, remarks, "-0 counts as less than +0"); break;
    case FP_RULE_NUMBER_OVER_NAN: add_remark(out, remarks, "a number beats a quiet NaN"); break;
    case FP_RULE_NAN:
        if (has_one_nan)
            add_remark(out, remarks, "a %sNaN beats a number", prefers_numbers ? "signalling " : "");
        break;
    }
}

void explain_fp_extrema(const Report *report)
{
    const Transcript *transcript = report->transcript;
    FILE *out = report->out;
    for (unsigned index = 0; index < transcript->count; index++) {
        const Calculation *calculation = &transcript->calculations[index];
        ValueType type = type_of_format(calculation->call.format);
        unsigned remarks = 0;
        print_title(report, index, transcript->count);
        for (unsigned i = 0; i < 2; i++)
            print_value(out, source_of(report, index, i, 2).name, type, calculation->call.operands[i]);
        print_value(out, "->", type, transcript->summaries[index].result);
        for (unsigned i = 0; i < calculation->event_count; i++) {
            const FpEvent *event = &calculation->events[i];
            if (event->kind == FP_EVENT_OPERAND && event->operand.flushed)
                add_remark(out, &remarks, "%s is flushed to zero",
                           source_of(report, index, event->operand.position, 2).name);
            else if (event->kind == FP_EVENT_EXTREMUM)
                remark_on_rule(report, index, event, &remarks);
            else if (event->kind == FP_EVENT_NAN)
                remark_on_nan(report, index, &event->nan, &remarks);
        }
        remark_on_flags(out, transcript->summaries[index].raised, &remarks);
        fputc('\n', out);
    }
}

static void explain_integer_choice(const Report *report, unsigned lane, Fold fold)
{
    const VectorOperand *destination = &report->operands[0];
    ValueType type = destination->type;
    uint64_t result = operand_lane(report->after, destination, lane);
    Source x = source_of(report, lane, 0, 2), y = source_of(report, lane, 1, 2);
    unsigned remarks = 0;
    print_title(report, lane, operand_lane_count(destination));
    print_value(report->out, x.name, type, x.bits);
    print_value(report->out, y.name, type, y.bits);
    print_value(report->out, "->", type, result);
    if (x.bits == y.bits)
        add_remark(report->out, &remarks, "equal");
    else
        add_remark(report->out, &remarks, "%s is %s", result == x.bits ? x.name : y.name,
                   fold == FOLD_MIN ? "smaller" : "larger");
    if (bit(x.bits ^ y.bits, 8 * type.size - 1))
        add_remark(report->out, &remarks, "as %s it would lose",
                   type.kind == VALUE_SIGNED ? "unsigned" : "signed");
    fputc('\n', report->out);
}

static void explain_integer_reduction(const Report *report, Fold fold)
{
    const VectorOperand *source = &report->operands[1];
    uint64_t result = operand_lane(report->after, &report->operands[0], 0);
    for (unsigned lane = 0; lane < operand_lane_count(source); lane++) {
        uint64_t bits = operand_lane(report->before, source, lane);
        print_value(report->out, source_of(report, lane / 2, lane % 2, 2).name, source->type, bits);
        fputs(bits != result ? "\n" : fold == FOLD_MIN ? "\tthe smallest\n" : "\tthe largest\n", report->out);
    }
}

bool explain_integer_extrema(const Report *report)
{
    bool is_across = is_operation(report, "vector_across");
    Fold fold = report->insn.variant.parameters[0];
    if (!(is_across || is_operation(report, "vector_min_max") || is_operation(report, "vector_pairwise")) ||
        fold == FOLD_SUM)
        return false;
    fprintf(report->out, "form\tlanes are compared as %s integers\n\n",
            report->insn.variant.form.sign ? "signed" : "unsigned");
    if (is_across)
        explain_integer_reduction(report, fold);
    for (unsigned lane = 0; !is_across && lane < operand_lane_count(&report->operands[0]); lane++)
        explain_integer_choice(report, lane, fold);
    return true;
}
