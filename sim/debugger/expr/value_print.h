/* Values as text, in GDB's manner. */
#pragma once

#include "sim/debugger/expr/value.h"

/* The letters that may follow "print/". */
#define PRINT_FORMATS "xzduotcaf"

/* `format` is one of those letters, or 0 for what suits the type. What cannot be read is written as such. */
void value_print(FILE *stream, Scope *scope, const Value *value, char format);
/* Writes " <main+8>", or nothing if no symbol is there. */
void print_symbol_at(FILE *stream, HalfstepSymbols *symbols, uint64_t address);
/* Writes the string at an address in quotes, and returns how many bytes that covered. */
size_t print_string_at(FILE *stream, HalfstepMachine *machine, uint64_t address, size_t max_length);

enum { MAX_PRINTED_ELEMENTS = 200 };

/* In AArch32 a half lives in an S register, where it looks like a tiny single. */
static inline bool looks_like_half(uint64_t bits)
{
    return bits && bits <= UINT16_MAX;
}
