/* The values that expressions work on: typed, and read from the machine only when they are needed. */
#pragma once

#include "halfstep/variables.h"
#include "sim/frontend/lane_view.h"

typedef struct Operand {
    HalfstepType type;
    HalfstepPlace place;
    uint64_t address;
    HalfstepRegister reg;
    uint8_t bytes[MAX_VIEW_BYTES]; /* of a computed value */
    uint8_t bit_offset, bit_size;  /* of a bit-field or a flag; otherwise 0 */
    bool is_register;              /* as opposed to a variable that is in one for now */
    bool is_bits;                  /* reads best in hexadecimal */
    bool may_be_half;              /* an S register of AArch32 that was given no lane view */
    bool is_untyped_symbol;        /* means its address wherever one is wanted */
    bool is_constant;              /* has no width of its own */
    const char *literal; /* the digits of a floating-point constant, so that it is rounded only once */
} Operand;

enum { SCOPE_ERROR_SIZE = 256, USER_NAME_SIZE = 32 };

/* What GDB calls a convenience variable: "$total". */
typedef struct UserVariable {
    char name[USER_NAME_SIZE];
    Operand value;
} UserVariable;

/* What an expression can see. Only the machine is required. */
typedef struct Scope {
    HalfstepMachine *machine;
    HalfstepSymbols *symbols;
    const Operand *history; /* $1, $2 and so on */
    size_t history_count;
    const UserVariable *user_variables;
    size_t user_variable_count;
    /* Names are looked up and types are checked, but nothing is read, and every value is zero. */
    bool is_dry;
    const HalfstepFrame *frame;   /* whose variables are meant; null for the innermost */
    bool has_used_frame;          /* set whenever one of its automatic variables is named */
    char error[SCOPE_ERROR_SIZE]; /* why the last call that returned false did so */
} Scope;

bool scope_fail(Scope *scope, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* ---- Types */

HalfstepType type_of_value(ValueType type);
unsigned pointer_size(const Scope *scope);
uint64_t type_size(const Scope *scope, HalfstepType type);
bool type_is_pointer(HalfstepType type);
bool type_is_array(HalfstepType type);
bool type_is_float(HalfstepType type);
/* A number or a pointer. */
bool type_is_scalar(HalfstepType type);
ValueType scalar_type(const Scope *scope, HalfstepType type);
/* What a pointer points at, or what an array holds. */
HalfstepType type_inside(HalfstepType type);
bool type_wrap(Scope *scope, HalfstepType *type, uint32_t layer);

/* ---- Making operands */

Operand operand_from_bits(HalfstepType type, uint64_t bits);
Operand operand_from_double(double value);
Operand operand_from_view(LaneView view);
Operand operand_from_variable(const HalfstepVariable *variable);
Operand operand_in_memory(const Scope *scope, HalfstepType type, uint64_t address);
/* Some of an operand's bytes, as another type. */
bool operand_part(Scope *scope, const Operand *whole, uint64_t offset, HalfstepType type, Operand *part);
bool operand_member(Scope *scope, const Operand *whole, const HalfstepMember *member, Operand *part);

/* ---- Reading and writing them */

typedef struct Number {
    ValueType type;
    uint64_t bits; /* extended to 64 */
} Number;

bool operand_read(Scope *scope, const Operand *operand, void *bytes, size_t size);
bool operand_write(Scope *scope, const Operand *operand, const void *bytes, size_t size);
/* Reads it now, so that it no longer follows the machine. False if it has more than MAX_VIEW_BYTES. */
bool operand_freeze(Scope *scope, Operand *operand);
/* Reads a small value now, and makes sure that a large one starts in memory. */
bool operand_settle(Scope *scope, Operand *value);
/* As in C, an array in memory or a function gives its address. */
bool operand_number(Scope *scope, const Operand *operand, Number *number);
bool operand_integer(Scope *scope, const Operand *operand, uint64_t *value);
bool operand_address(Scope *scope, const Operand *operand, uint64_t *address);
bool operand_truth(Scope *scope, const Operand *operand, bool *truth);
/* The bits that it has as a `type`, converted as by a C cast. */
bool operand_convert(Scope *scope, const Operand *operand, ValueType type, uint64_t *bits);
double number_to_double(Number number);
