/* The types of values: numbers and structures, and pointers to them and arrays of them. */
#pragma once

#include "halfstep/variables.h"
#include "sim/debugger/expr/scope.h"
#include "sim/support/values.h"

HalfstepType type_of_number(ValueType type);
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
/* Makes it a pointer to what it was, if `layer` is HALFSTEP_POINTER, or else an array of that many. */
bool type_wrap(Scope *scope, HalfstepType *type, uint32_t layer);
