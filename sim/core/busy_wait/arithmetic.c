/* The ranges that the integer operations give. */
#include "isa/integer/arithmetic.h"

#include "isa/aarch32/products.h"
#include "sim/core/busy_wait/follower.h"

static Range shifted(Range value, Shift shift, unsigned amount, unsigned bits)
{
    switch (shift) {
    case SHIFT_LSL: return range_shift_left(value, amount, bits);
    case SHIFT_LSR: return range_field(value, amount, bits);
    case SHIFT_ASR: return range_shift_signed(value, bits, amount, bits);
    default: return any_value(bits);
    }
}

Range operand_range(Bounds *b, const Op *op, Source source, unsigned bits)
{
    if (source == SOURCE_IMMEDIATE || source == SOURCE_ROTATED_IMMEDIATE)
        return exactly(op->imm & ones(bits));
    Range value = input(b, op->m, bits);
    if (source <= SOURCE_ROR)
        return shifted(value, (Shift)source, op->amount, bits);
    if (source <= SOURCE_ROR_BY_REGISTER) {
        uint8_t amount = constant_input(b, op->a);
        return shifted(value, (Shift)(source - SOURCE_LSL_BY_REGISTER), amount < 63 ? amount : 63, bits);
    }
    if (source == SOURCE_RRX)
        return range_or(range_shift_left(input(b, FLAG_C, 1), 31, 32), range_field(value, 1, 31));
    if (source == SOURCE_REGISTER)
        return value;
    unsigned width = source == SOURCE_EXTENDED ? 8u << (op->option & 3) : 32;
    bool sign = source == SOURCE_EXTENDED ? bit(op->option, 2) : source == SOURCE_SXTW;
    return range_shift_left(range_extend(value, width, sign, 64), op->amount, bits);
}

/* AddWithCarry */
static Range sum(Bounds *b, Range x, Range y, bool subtract, Range carry, bool set_flags, unsigned bits)
{
    y = subtract ? range_not(y, bits) : y;
    Range result = range_add(x, y, carry, bits);
    if (set_flags) {
        output_nz(b, result, bits);
        output(b, FLAG_C, range_carry_out(x, y, carry, bits));
        output(b, FLAG_V, range_field(range_and(range_xor(x, result), range_xor(y, result)), bits - 1, 1));
    }
    return result;
}

static void follow_add_sub(Bounds *b, const Insn *insn, unsigned bits)
{
    Parameters parameters = parameters_of(&insn->variant);
    __auto_type p = parameters.add_sub;
    Range x = input(b, insn->op.n, bits), y = operand_range(b, &insn->op, p.source, bits);
    Range result =
        sum(b, p.reverse ? y : x, p.reverse ? x : y, p.subtract, exactly(p.subtract), p.set_flags, bits);
    if (!p.compare)
        output(b, insn->op.d, result);
}

static void follow_add_sub_carry(Bounds *b, const Insn *insn, unsigned bits)
{
    __auto_type p = parameters_of(&insn->variant).add_sub_carry;
    Range x = input(b, insn->op.n, bits), y = operand_range(b, &insn->op, p.source, bits);
    output(b, insn->op.d,
           sum(b, p.reverse ? y : x, p.reverse ? x : y, p.subtract, input(b, FLAG_C, 1), p.set_flags, bits));
}

static void follow_logical(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    __auto_type p = parameters_of(&insn->variant).logical;
    Range y = operand_range(b, op, p.source, bits);
    if (p.set_flags && !insn->variant.form.aarch32) {
        output_constant(b, FLAG_C);
        output_constant(b, FLAG_V);
    } else if (p.set_flags && p.source != SOURCE_IMMEDIATE && p.source != SOURCE_REGISTER) {
        if (p.source >= SOURCE_LSL_BY_REGISTER && p.source <= SOURCE_ROR_BY_REGISTER)
            input(b, FLAG_C, 1); /* a shift by 0 keeps it */
        output(b, FLAG_C, any_value(1));
    }
    y = p.invert ? range_not(y, bits) : y;
    Range x = p.logic == LOGIC_MOVE ? exactly(0) : input(b, op->n, bits);
    Range result = p.logic == LOGIC_AND   ? range_and(x, y)
                   : p.logic == LOGIC_XOR ? range_xor(x, y)
                                          : range_or(x, y);
    /* Linux orders a load after a read of the counter by adding this zero to its address. */
    if (p.logic == LOGIC_XOR && p.source == SOURCE_REGISTER && !p.invert && op->n == op->m)
        result = exactly(0);
    if (p.set_flags)
        output_nz(b, result, bits);
    if (!p.compare)
        output(b, op->d, result);
}

static void follow_conditional_compare(Bounds *b, const Insn *insn, unsigned bits)
{
    __auto_type p = parameters_of(&insn->variant).conditional_compare;
    Range x = exactly(0), y = x;
    if (decide(b, p.condition)) {
        x = input(b, insn->op.n, bits);
        y = operand_range(b, &insn->op, p.source, bits);
    }
    sum(b, x, y, p.subtract, exactly(p.subtract), true, bits);
}

static void follow_conditional_select(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    bool holds = decide(b, parameters_of(&insn->variant).conditional_select.condition);
    Range value = input(b, holds ? op->n : op->m, bits);
    if (!holds)
        value = range_add(op->imm ? range_not(value, bits) : value, exactly(op->increment), exactly(0), bits);
    output(b, op->d, value);
}

static void follow_move_bits(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    unsigned lowest = lowest_bit(op->imm), width = __builtin_popcountll(op->imm);
    Range field = range_field(input(b, op->n, 64), (op->rotation + lowest) % 64, width);
    field = range_shift_left(field, lowest, 64);
    if (parameters_of(&insn->variant).move_bits.insert)
        field = range_or(field, range_and(input(b, op->d, bits), exactly(~op->imm)));
    output(b, op->d, field);
}

static void follow_move_signed_bits(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    Range field = range_shift_left(input(b, op->n, 64), op->amount, 64);
    bool is_raised = parameters_of(&insn->variant).move_signed_bits.raise_field;
    field = range_shift_signed(field, 64, op->right_amount, 64);
    output(b, op->d, range_shift_left(field, is_raised ? op->imm : 0, bits));
}

static void follow_extend_and_add(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    Form f = insn->variant.form;
    Range part = range_extend(input(b, op->m, bits), f.size ? 16 : 8, f.sign, bits);
    Range result = range_add(input(b, op->n, bits), part, exactly(0), bits);
    bool is_plain = !op->rotation && !parameters_of(&insn->variant).extend_and_add.dual;
    output(b, op->d, is_plain ? result : any_value(bits));
}

static void follow_shift_modulo(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    Shift shift = parameters_of(&insn->variant).shift_modulo.shift;
    output(b, op->d, shifted(input(b, op->n, bits), shift, constant_input(b, op->m) % bits, bits));
}

static void follow_count_leading(Bounds *b, const Insn *insn, unsigned bits)
{
    Range x = input(b, insn->op.n, bits);
    Range zeros = {(int)bits - 1 - highest_bit(x.high), (int)bits - 1 - highest_bit(x.low)};
    output(b, insn->op.d, insn->variant.form.sign ? any_value(bits) : zeros);
}

/* An operand of a multiplication or a division, which are followed only where none can be negative. */
static Range factor(Bounds *b, const Insn *insn, unsigned slot, unsigned bits, bool *may_be_negative)
{
    Range value = input(b, slot, bits);
    *may_be_negative |= insn->variant.form.sign && bit(value.high, bits - 1);
    return value;
}

static Range product(Bounds *b, const Insn *insn, unsigned width, unsigned lowest, unsigned bits)
{
    bool is_signed = false;
    Range x = factor(b, insn, insn->op.n, width, &is_signed),
          y = factor(b, insn, insn->op.m, width, &is_signed);
    return is_signed ? any_value(bits) : range_multiply(x, y, lowest, bits);
}

static void follow_multiply_add(Bounds *b, const Insn *insn, unsigned bits)
{
    __auto_type p = parameters_of(&insn->variant).multiply_add;
    Range addend = input(b, insn->op.a, bits), term = product(b, insn, p.widen ? 32 : bits, 0, bits);
    output(b, insn->op.d, sum(b, addend, term, p.subtract, exactly(p.subtract), false, bits));
}

static void follow_multiply_high(Bounds *b, const Insn *insn, unsigned bits)
{
    output(b, insn->op.d, product(b, insn, bits, bits, bits));
}

static void follow_multiply_words(Bounds *b, const Insn *insn, unsigned bits)
{
    Range result = range_add(input(b, insn->op.a, bits), product(b, insn, bits, 0, bits), exactly(0), bits);
    if (parameters_of(&insn->variant).multiply_words.set_flags)
        output_nz(b, result, bits);
    output(b, insn->op.d, result);
}

static void follow_multiply_words_long(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    __auto_type p = parameters_of(&insn->variant).multiply_words_long;
    Range result = product(b, insn, bits, 0, 64);
    if (p.addend != LONG_ADDS_NOTHING) {
        Range high = range_shift_left(input(b, op->e, bits), p.addend == LONG_ADDS_PAIR ? bits : 0, 64);
        result = range_add(result, high, input(b, op->d, bits), 64);
    }
    if (p.set_flags)
        output_nz(b, result, 64);
    output(b, op->d, range_field(result, 0, bits));
    output(b, op->e, range_field(result, bits, bits));
}

static void follow_divide(Bounds *b, const Insn *insn, unsigned bits)
{
    bool is_signed = false;
    Range x = factor(b, insn, insn->op.n, bits, &is_signed),
          y = factor(b, insn, insn->op.m, bits, &is_signed);
    output(b, insn->op.d, is_signed || !y.low ? any_value(bits) : (Range){x.low / y.high, x.high / y.low});
}

const Follower arithmetic_followers[] = {
    {&operation_add_sub, follow_add_sub},
    {&operation_add_sub_carry, follow_add_sub_carry},
    {&operation_logical, follow_logical},
    {&operation_conditional_compare, follow_conditional_compare},
    {&operation_conditional_select, follow_conditional_select},
    {&operation_move_bits, follow_move_bits},
    {&operation_move_signed_bits, follow_move_signed_bits},
    {&operation_extend_and_add, follow_extend_and_add},
    {&operation_shift_modulo, follow_shift_modulo},
    {&operation_count_leading, follow_count_leading},
    {&operation_multiply_add, follow_multiply_add},
    {&operation_multiply_high, follow_multiply_high},
    {&operation_multiply_words, follow_multiply_words},
    {&operation_multiply_words_long, follow_multiply_words_long},
    {&operation_divide, follow_divide},
    {NULL, NULL},
};
