#include "sim/core/busy_wait/bounds.h"

#include "decoder/description.h"
#include "isa/aarch32/multiple.h"
#include "isa/aarch32/products.h"
#include "isa/integer/arithmetic.h"
#include "isa/integer/transfer.h"
#include "isa/parameters.h"
#include "isa/system/registers/registers.h"
#include "isa/system/registers/timer.h"

/* ---- Registers and flags */

/* What the lookahead has, which is the value at one moment of the stretch. */
static uint64_t actual(const Bounds *b, unsigned slot)
{
    const Registers *regs = &b->cpu->regs;
    return slot < FLAG_N ? regs->x[slot] : bit(pack_flags(regs->flags), FLAG_V - slot);
}

static Range input(Bounds *b, unsigned slot, unsigned bits)
{
    const Bounded *value = &b->slots[slot];
    b->input_varies |= varies(value->range);
    b->input_age = value->age > b->input_age ? value->age : b->input_age;
    return range_field(value->range, 0, bits);
}

static void require(Bounds *b, bool condition)
{
    b->is_lost |= !condition;
}

static uint64_t constant_input(Bounds *b, unsigned slot)
{
    require(b, !varies(b->slots[slot].range));
    return b->slots[slot].range.low;
}

static void set_slot(Bounds *b, unsigned slot, Bounded value)
{
    require(b, actual(b, slot) >= value.range.low && actual(b, slot) <= value.range.high);
    b->slots[slot] = (Bounded){value.range, varies(value.range) ? value.age : 0};
}

static void output_constant(Bounds *b, unsigned slot)
{
    b->slots[slot] = (Bounded){.range = exactly(actual(b, slot))};
}

static void output(Bounds *b, unsigned slot, Range range)
{
    if (b->input_varies)
        set_slot(b, slot, (Bounded){range, b->input_age});
    else
        output_constant(b, slot);
}

static void output_nz(Bounds *b, Range result, unsigned bits)
{
    output(b, FLAG_N, range_field(result, bits - 1, 1));
    output(b, FLAG_Z, range_is_zero(result));
}

/* ConditionHolds, which must not depend on the time. */
static bool decide(Bounds *b, Condition condition)
{
    bool holds;
    switch (condition & ~1u) {
    case COND_EQ: holds = constant_input(b, FLAG_Z); break;
    case COND_CS: holds = constant_input(b, FLAG_C); break;
    case COND_MI: holds = constant_input(b, FLAG_N); break;
    case COND_VS: holds = constant_input(b, FLAG_V); break;
    case COND_HI: holds = constant_input(b, FLAG_C) && !constant_input(b, FLAG_Z); break;
    case COND_GE: holds = decide(b, COND_MI) == decide(b, COND_VS); break;
    case COND_GT: holds = decide(b, COND_GE) && decide(b, COND_NE); break;
    default: return true;
    }
    return holds != (condition & 1);
}

/* ---- Arithmetic */

static Range shifted(Range value, Shift shift, unsigned amount, unsigned bits)
{
    switch (shift) {
    case SHIFT_LSL: return range_shift_left(value, amount, bits);
    case SHIFT_LSR: return range_field(value, amount, bits);
    case SHIFT_ASR: return range_shift_signed(value, bits, amount, bits);
    default: return any_value(bits);
    }
}

static Range extended(Range value, unsigned width, bool sign, unsigned bits)
{
    value = range_field(value, 0, width);
    return sign ? range_shift_signed(value, width, 0, bits) : value;
}

/* As read_operand(). */
static Range operand(Bounds *b, const Op *op, Source source, unsigned bits)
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
    return range_shift_left(extended(value, width, sign, 64), op->amount, bits);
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
    Range x = input(b, insn->op.n, bits), y = operand(b, &insn->op, p.source, bits);
    Range result =
        sum(b, p.reverse ? y : x, p.reverse ? x : y, p.subtract, exactly(p.subtract), p.set_flags, bits);
    if (!p.compare)
        output(b, insn->op.d, result);
}

static void follow_add_sub_carry(Bounds *b, const Insn *insn, unsigned bits)
{
    __auto_type p = parameters_of(&insn->variant).add_sub_carry;
    Range x = input(b, insn->op.n, bits), y = operand(b, &insn->op, p.source, bits);
    output(b, insn->op.d,
           sum(b, p.reverse ? y : x, p.reverse ? x : y, p.subtract, input(b, FLAG_C, 1), p.set_flags, bits));
}

static void follow_logical(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    __auto_type p = parameters_of(&insn->variant).logical;
    Range y = operand(b, op, p.source, bits);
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
        y = operand(b, &insn->op, p.source, bits);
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

/* ---- Memory */

static Bounded load_bounds(Bounds *b, const Access *access)
{
    uint64_t start = access->physical, end = start + access->size;
    bool is_partly_overwritten = false;
    for (unsigned back = 1; back <= b->store_count; back++) {
        const BoundedStore *store = &b->stores[(b->next_store + b->store_count - back) % b->store_count];
        if (store->physical >= end || store->physical + store->size <= start)
            continue;
        if (store->physical > start || store->physical + store->size < end) {
            require(b, !varies(store->value.range));
            is_partly_overwritten = true;
            continue;
        }
        if (!varies(store->value.range))
            break;
        require(b, !is_partly_overwritten && !b->cpu->sys.big_endian);
        Range field = range_field(store->value.range, 8 * (start - store->physical), 8 * access->size);
        return (Bounded){field, store->value.age};
    }
    return (Bounded){.range = exactly(access->value)};
}

static void store_bounds(Bounds *b, const Access *access, Bounded value)
{
    BoundedStore *store = &b->stores[b->next_store];
    require(b, b->rounds ? b->next_store < b->store_count && store->physical == access->physical &&
                               store->size == access->size
                         : b->next_store < MAX_ROUND_STORES);
    if (b->is_lost)
        return;
    *store =
        (BoundedStore){access->physical, access->size, {value.range, varies(value.range) ? value.age : 0}};
    b->next_store++;
    b->store_count += !b->rounds;
}

/* The i-th general register that a load or a store transfers. */
static unsigned transferred_slot(const Insn *insn, unsigned i, bool is_write)
{
    if (insn->operation == &operation_load_multiple || insn->operation == &operation_store_multiple)
        return listed_register(insn->op.imm, i);
    return i ? insn->op.e : is_write ? insn->op.a : insn->op.d;
}

static void output_constants(Bounds *b)
{
    for (uint64_t written = b->cpu->effects.general_written; written; written &= written - 1)
        output_constant(b, lowest_bit(written));
}

/* What is moved keeps its own age. */
static void follow_list(Bounds *b, const Insn *insn, unsigned bits)
{
    const StepEffects *effects = &b->cpu->effects;
    constant_input(b, insn->op.n);
    for (unsigned i = 0; i < effects->access_count && effects->accesses[i].is_write; i++) {
        Bounded value = b->slots[transferred_slot(insn, i, true)];
        value.range = range_field(value.range, 0, 8 * effects->accesses[i].size);
        store_bounds(b, &effects->accesses[i], value);
    }
    output_constants(b);
    for (unsigned i = 0; i < effects->access_count && !effects->accesses[i].is_write; i++) {
        Bounded value = load_bounds(b, &effects->accesses[i]);
        if (!varies(value.range))
            continue;
        value.range = extended(value.range, 8 * effects->accesses[i].size, insn->variant.form.sign, bits);
        set_slot(b, transferred_slot(insn, i, false), value);
    }
}

static void follow_transfer(Bounds *b, const Insn *insn, unsigned bits)
{
    /* All four operations begin with the same parameters. */
    Source source = parameters_of(&insn->variant).load_register.source;
    require(b, !varies(operand(b, &insn->op, source, insn->variant.form.aarch32 ? 32 : 64)));
    follow_list(b, insn, bits);
}

/* ---- Branches and reads of the time */

static void follow_branch_if(Bounds *b, const Insn *insn, unsigned bits)
{
    (void)bits;
    decide(b, parameters_of(&insn->variant).branch_if.condition);
}

static void follow_branch_on_bits(Bounds *b, const Insn *insn, unsigned bits)
{
    (void)bits;
    require(b, !varies(range_is_zero(range_and(input(b, insn->op.n, 64), exactly(insn->op.imm)))));
}

/* A count, a TVAL and an ISTATUS each move one way, by no more than the ticks that pass, until they wrap. */
static Range time_register(Bounds *b, SystemRegisterId id)
{
    Cpu *cpu = b->cpu;
    uint64_t steps = cpu->steps, values[2], virtual_counts[2];
    for (int end = 0; end < 2; end++) {
        cpu->steps = end ? b->last_step : b->first_step;
        values[end] = read_system_register(cpu, id);
        virtual_counts[end] = timer_count(cpu, TIMER_VIRTUAL);
    }
    cpu->steps = steps;
    Range range = values[0] < values[1] ? (Range){values[0], values[1]} : (Range){values[1], values[0]};
    require(b, virtual_counts[0] <= virtual_counts[1] &&
                   range.high - range.low <= virtual_counts[1] - virtual_counts[0]);
    return range;
}

static void follow_move_from_system(Bounds *b, const Insn *insn, unsigned bits)
{
    const Op *op = &insn->op;
    SystemRegisterId id = find_system_register(op->imm);
    bool aarch32 = insn->variant.form.aarch32;
    require(b, !aarch32 || op->d != REG_PC32);
    output_constants(b);
    if (!tells_time(underlying_register(id)))
        return;
    Range value = time_register(b, id);
    set_slot(b, op->d, (Bounded){.range = range_field(value, 0, bits)});
    if (aarch32 && op->e != op->d && bit(b->cpu->effects.general_written, op->e))
        set_slot(b, op->e, (Bounded){.range = range_field(value, bits, bits)});
}

/* Any other instruction must have nothing to do with the time. A flag that varied is taken to go on varying.
 */
static void follow_other(Bounds *b, const Insn *insn, unsigned bits)
{
    (void)bits;
    const StepEffects *effects = &b->cpu->effects;
    require(b, insn->operation->kind != KIND_SYSTEM || insn->operation == &operation_wait_for);
    for (uint64_t read = effects->general_read; read; read &= read - 1)
        constant_input(b, lowest_bit(read));
    for (unsigned flag = FLAG_N; flag <= FLAG_V; flag++)
        if (!varies(b->slots[flag].range))
            output_constant(b, flag);
        else
            require(b, !bit(classify(insn), HALFSTEP_CLASS_READS_FLAGS));
    for (const Access *access = effects->accesses; access < effects->accesses + effects->access_count;
         access++)
        if (access->is_write)
            store_bounds(b, access, (Bounded){.range = exactly(access->value)});
        else
            require(b, !varies(load_bounds(b, access).range));
    output_constants(b);
}

typedef void Follower(Bounds *b, const Insn *insn, unsigned bits);

static Follower *follower_of(const Insn *insn)
{
    static const struct {
        const Operation *operation;
        Follower *follow;
    } followers[] = {
        {&operation_add_sub, follow_add_sub},
        {&operation_add_sub_carry, follow_add_sub_carry},
        {&operation_logical, follow_logical},
        {&operation_branch_if, follow_branch_if},
        {&operation_branch_on_bits, follow_branch_on_bits},
        {&operation_move_from_system, follow_move_from_system},
        {&operation_load_register, follow_transfer},
        {&operation_store_register, follow_transfer},
        {&operation_load_pair, follow_transfer},
        {&operation_store_pair, follow_transfer},
        {&operation_load_multiple, follow_list},
        {&operation_store_multiple, follow_list},
        {&operation_conditional_compare, follow_conditional_compare},
        {&operation_conditional_select, follow_conditional_select},
        {&operation_move_bits, follow_move_bits},
        {&operation_move_signed_bits, follow_move_signed_bits},
        {&operation_shift_modulo, follow_shift_modulo},
        {&operation_count_leading, follow_count_leading},
        {&operation_multiply_add, follow_multiply_add},
        {&operation_multiply_high, follow_multiply_high},
        {&operation_multiply_words, follow_multiply_words},
        {&operation_multiply_words_long, follow_multiply_words_long},
        {&operation_divide, follow_divide},
    };
    for (size_t i = 0; !insn->variant.form.lanes && i < COUNT(followers); i++)
        if (followers[i].operation == insn->operation)
            return followers[i].follow;
    return follow_other;
}

void bounds_begin(Bounds *b, Lookahead *lookahead, uint64_t steps)
{
    lookahead_restart(lookahead);
    lookahead_require_steady_devices(lookahead, steps / NANOSECONDS_PER_TICK + 1);
    memset(b, 0, offsetof(Bounds, slots));
    b->lookahead = lookahead;
    b->cpu = lookahead_cpu(lookahead);
    b->first_step = b->cpu->steps;
    b->last_step = b->first_step + steps;
    for (unsigned slot = 0; slot < BOUNDED_SLOTS; slot++)
        output_constant(b, slot);
}

bool bounds_step(Bounds *b)
{
    if (!lookahead_step(b->lookahead))
        return false;
    const Insn *insn = lookahead_last_insn(b->lookahead);
    const StepEffects *effects = &b->cpu->effects;
    if (is_guarded(insn) && !decide(b, insn->cond))
        return !b->is_lost;
    require(b, !insn->unpredictable && !insn->exception_return);
    /* The lookahead does not know whether an unaligned access would fault. */
    for (unsigned i = 0; i < effects->access_count; i++)
        require(b, effects->accesses[i].address % effects->accesses[i].size == 0);
    if (b->is_lost)
        return false;
    if (insn->isa != ISA_A64)
        b->slots[REG_PC32] =
            (Bounded){.range = exactly((uint32_t)(insn->address + (insn->isa == ISA_A32 ? 8 : 4)))};
    b->input_varies = false;
    b->input_age = 0;
    follower_of(insn)(b, insn, reg_bits(insn->variant.form));
    if (insn->writes_pc)
        constant_input(b, REG_PC32);
    return !b->is_lost;
}

bool bounds_end_round(Bounds *b)
{
    if (b->next_store != b->store_count)
        return false;
    b->next_store = 0;
    b->rounds++;
    for (Bounded *value = b->slots; value < b->slots + BOUNDED_SLOTS; value++)
        value->age += varies(value->range);
    for (BoundedStore *store = b->stores; store < b->stores + b->store_count; store++)
        store->value.age += varies(store->value.range);
    return true;
}
