#include "sim/debugger/operand.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

bool scope_fail(Scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(scope->error, sizeof scope->error, format, arguments);
    va_end(arguments);
    return false;
}

/* ---- Types */

_Static_assert((int)VALUE_BFLOAT == (int)HALFSTEP_TYPE_BFLOAT, "the kinds of number are in the same order");

HalfstepType type_of_value(ValueType type)
{
    return (HalfstepType){.kind = (HalfstepTypeKind)type.kind, .size = type.size};
}

unsigned pointer_size(const Scope *scope)
{
    return halfstep_isa(scope->machine) == HALFSTEP_A64 ? 8 : 4;
}

bool type_is_pointer(HalfstepType type)
{
    return type.layer_count && type.layers[0] == HALFSTEP_POINTER;
}

bool type_is_array(HalfstepType type)
{
    return type.layer_count && !type_is_pointer(type);
}

bool type_is_float(HalfstepType type)
{
    return !type.layer_count && (type.kind == HALFSTEP_TYPE_FLOAT || type.kind == HALFSTEP_TYPE_BFLOAT);
}

bool type_is_scalar(HalfstepType type)
{
    return type.layer_count ? type_is_pointer(type) : type.kind < HALFSTEP_TYPE_STRUCT;
}

ValueType scalar_type(const Scope *scope, HalfstepType type)
{
    if (type.layer_count)
        return (ValueType){VALUE_UNSIGNED, pointer_size(scope)};
    return (ValueType){type.kind == HALFSTEP_TYPE_CHAR ? VALUE_UNSIGNED : (ValueKind)type.kind, type.size};
}

HalfstepType type_inside(HalfstepType type)
{
    memmove(type.layers, type.layers + 1, --type.layer_count * sizeof *type.layers);
    return type;
}

bool type_wrap(Scope *scope, HalfstepType *type, uint32_t layer)
{
    if (type->layer_count == HALFSTEP_MAX_LAYERS)
        return scope_fail(scope, "a type can have at most %d levels of pointer and array",
                          HALFSTEP_MAX_LAYERS);
    memmove(type->layers + 1, type->layers, type->layer_count++ * sizeof *type->layers);
    type->layers[0] = layer;
    return true;
}

uint64_t type_size(const Scope *scope, HalfstepType type)
{
    if (!type_is_array(type))
        return type.layer_count ? pointer_size(scope) : type.size;
    uint64_t size;
    return __builtin_mul_overflow(type_size(scope, type_inside(type)), type.layers[0], &size) ? UINT64_MAX
                                                                                              : size;
}

/* ---- Making operands */

Operand operand_from_bits(HalfstepType type, uint64_t bits)
{
    Operand operand = {.type = type};
    lane_put(operand.bytes, sizeof bits, 0, bits);
    return operand;
}

Operand operand_from_double(double value)
{
    ValueType type = {VALUE_FLOAT, 8};
    return operand_from_bits(type_of_value(type), float_from_double(type, value));
}

Operand operand_from_view(LaneView view)
{
    Operand operand = {.type = type_of_value(view.type),
                       .place = HALFSTEP_IN_REGISTER,
                       .reg = view.reg,
                       .is_register = true};
    operand.type.layer_count = lane_view_count(view) > 1;
    operand.type.layers[0] = lane_view_count(view);
    return operand;
}

Operand operand_from_variable(const HalfstepVariable *variable)
{
    Operand operand = {
        .type = variable->type, .place = variable->place, .address = variable->address, .reg = variable->reg};
    memcpy(operand.bytes, variable->bytes, sizeof operand.bytes);
    return operand;
}

Operand operand_in_memory(const Scope *scope, HalfstepType type, uint64_t address)
{
    return (Operand){
        .type = type, .place = HALFSTEP_IN_MEMORY, .address = address & value_mask(pointer_size(scope))};
}

/* How many bytes there are at its place. */
static uint64_t room(const Operand *operand)
{
    return operand->place == HALFSTEP_IN_REGISTER ? operand->reg.size
           : operand->place == HALFSTEP_COMPUTED  ? sizeof operand->bytes
                                                  : UINT64_MAX;
}

bool operand_part(Scope *scope, const Operand *whole, uint64_t offset, HalfstepType type, Operand *part)
{
    Operand result = {.type = type, .place = whole->place, .is_register = whole->is_register};
    uint64_t size = type_size(scope, type);
    if (whole->place == HALFSTEP_IN_MEMORY)
        result = operand_in_memory(scope, type, whole->address + offset);
    else if (offset > room(whole) || size > room(whole) - offset)
        return scope_fail(scope, "that lies outside the value");
    else if (whole->place == HALFSTEP_IN_REGISTER)
        result.reg = (HalfstepRegister){whole->reg.id, whole->reg.offset + offset, size};
    else if (whole->place == HALFSTEP_COMPUTED)
        memcpy(result.bytes, whole->bytes + offset, size);
    *part = result;
    return true;
}

bool operand_member(Scope *scope, const Operand *whole, const HalfstepMember *member, Operand *part)
{
    if (!member->bit_size)
        return operand_part(scope, whole, member->bit_offset / 8, member->type, part);
    unsigned width = type_is_scalar(member->type) ? 8 * type_size(scope, member->type) : 0;
    if (!width || member->bit_size > width - member->bit_offset % width)
        return scope_fail(scope, "the bit-field %s is not aligned to its type", member->name);
    if (!operand_part(scope, whole, member->bit_offset / width * (width / 8), member->type, part))
        return false;
    part->bit_offset = member->bit_offset % width;
    part->bit_size = member->bit_size;
    return true;
}

/* ---- Reading and writing them */

static bool cannot_access(Scope *scope, uint64_t address)
{
    return scope_fail(scope, "cannot access memory at address 0x%" PRIx64, address);
}

static bool read_place(Scope *scope, const Operand *operand, void *bytes, size_t size)
{
    HalfstepRegister reg = {operand->reg.id, operand->reg.offset, size};
    if (operand->place == HALFSTEP_COMPUTED && size <= room(operand))
        return memcpy(bytes, operand->bytes, size);
    if (scope->is_dry)
        return memset(bytes, 0, size);
    if (operand->place == HALFSTEP_OPTIMIZED_OUT || size > room(operand))
        return scope_fail(scope, "the value has been optimized out");
    if (operand->place == HALFSTEP_IN_REGISTER)
        return halfstep_read_register(scope->machine, reg, bytes) ||
               scope_fail(scope, "%s", halfstep_error(scope->machine));
    return halfstep_read_memory(scope->machine, operand->address, bytes, size) ||
           cannot_access(scope, operand->address);
}

bool operand_read(Scope *scope, const Operand *operand, void *bytes, size_t size)
{
    if (!read_place(scope, operand, bytes, size))
        return false;
    if (operand->bit_size) {
        unsigned spare = 64 - operand->bit_size;
        uint64_t top = lane_get(bytes, size, 0) << (spare - operand->bit_offset);
        bool is_signed = operand->type.kind == HALFSTEP_TYPE_SIGNED;
        lane_put(bytes, size, 0, is_signed ? (uint64_t)((int64_t)top >> spare) : top >> spare);
    }
    return true;
}

bool operand_write(Scope *scope, const Operand *operand, const void *bytes, size_t size)
{
    if (operand->place == HALFSTEP_COMPUTED || operand->place == HALFSTEP_OPTIMIZED_OUT ||
        size > room(operand))
        return scope_fail(scope, "only what is in a register or in memory can be changed");
    uint64_t merged = 0;
    if (operand->bit_size) {
        uint64_t mask = UINT64_MAX >> (64 - operand->bit_size) << operand->bit_offset;
        if (!read_place(scope, operand, &merged, size))
            return false;
        merged = (merged & ~mask) | (lane_get(bytes, size, 0) << operand->bit_offset & mask);
        bytes = &merged;
    }
    if (operand->place == HALFSTEP_IN_MEMORY)
        return halfstep_write_memory(scope->machine, operand->address, bytes, size) ||
               cannot_access(scope, operand->address);
    HalfstepRegister reg = {operand->reg.id, operand->reg.offset, size};
    return halfstep_write_register(scope->machine, reg, bytes) ||
           scope_fail(scope, "%s", halfstep_error(scope->machine));
}

bool operand_freeze(Scope *scope, Operand *operand)
{
    uint8_t bytes[MAX_VIEW_BYTES] = {0};
    uint64_t size = type_size(scope, operand->type);
    if (size > sizeof bytes)
        return scope_fail(scope, "the value has more than %zu bytes", sizeof bytes);
    if (!operand_read(scope, operand, bytes, size))
        return false;
    memcpy(operand->bytes, bytes, sizeof bytes);
    operand->place = HALFSTEP_COMPUTED;
    operand->bit_size = 0;
    operand->is_untyped_symbol = false;
    operand->literal = NULL;
    return true;
}

bool operand_number(Scope *scope, const Operand *operand, Number *number)
{
    HalfstepType type = operand->type;
    if (type_is_scalar(type)) {
        *number = (Number){scalar_type(scope, type), 0};
        if (!operand_read(scope, operand, &number->bits, number->type.size))
            return false;
        number->bits = value_extend(number->type, number->bits);
        return true;
    }
    *number = (Number){{VALUE_UNSIGNED, pointer_size(scope)}, operand->address};
    if (!type.layer_count && type.kind == HALFSTEP_TYPE_STRUCT)
        return scope_fail(scope, "a structure is not a number; name a member, or take its address with &");
    return operand->place == HALFSTEP_IN_MEMORY ||
           scope_fail(scope, "a vector is not a number; name one lane, as in q0.f16[3]");
}

bool operand_integer(Scope *scope, const Operand *operand, uint64_t *value)
{
    Number number;
    if (!operand_number(scope, operand, &number))
        return false;
    *value = number.bits;
    return !value_is_float(number.type) || scope_fail(scope, "a whole number is needed here");
}

bool operand_address(Scope *scope, const Operand *operand, uint64_t *address)
{
    *address = operand->address;
    if (operand->is_untyped_symbol)
        return true;
    if (!operand_integer(scope, operand, address))
        return false;
    bool is_narrow = type_is_scalar(operand->type) && type_size(scope, operand->type) <= 4;
    *address &= value_mask(is_narrow ? 4 : pointer_size(scope));
    return true;
}

double number_to_double(Number number)
{
    return value_is_float(number.type)        ? float_to_double(number.type, number.bits)
           : number.type.kind == VALUE_SIGNED ? (double)(int64_t)number.bits
                                              : (double)number.bits;
}

bool operand_truth(Scope *scope, const Operand *operand, bool *truth)
{
    Number number;
    if (!operand_number(scope, operand, &number))
        return false;
    *truth = number_to_double(number) != 0;
    return true;
}

static uint64_t convert_to_float(const Operand *operand, Number number, ValueType type)
{
    char digits[VALUE_TEXT_SIZE];
    uint64_t bits = 0;
    double value = number_to_double(number);
    if (number.type.kind == type.kind && number.type.size == type.size)
        return number.bits;
    if (value_is_float(number.type) && !operand->literal)
        return float_from_double(type, value);
    float_scan(type, operand->literal ? operand->literal : value_format(number.type, number.bits, digits),
               &bits);
    return float_from_double(type, copysign(float_to_double(type, bits), value));
}

bool operand_convert(Scope *scope, const Operand *operand, ValueType type, uint64_t *bits)
{
    Number number;
    if (!operand_number(scope, operand, &number))
        return false;
    if (value_is_float(type)) {
        number.bits = convert_to_float(operand, number, type);
    } else if (value_is_float(number.type)) {
        double value = number_to_double(number);
        if (!(value >= -0x1p63 && value < 0x1p64) && !scope->is_dry)
            return scope_fail(scope, "%g cannot be made a whole number", value);
        number.bits = scope->is_dry ? 0 : value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    }
    *bits = number.bits & value_mask(type.size);
    return true;
}

bool operand_settle(Scope *scope, Operand *value)
{
    uint8_t first;
    if (value->place == HALFSTEP_OPTIMIZED_OUT ||
        (!value->type.layer_count && value->type.kind >= HALFSTEP_TYPE_CODE))
        return true;
    if (value->place == HALFSTEP_IN_MEMORY && !type_is_scalar(value->type))
        return operand_read(scope, value, &first, 1);
    return operand_freeze(scope, value);
}
