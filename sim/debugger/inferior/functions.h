/* What the program's symbols and code say about its functions and lines. */
#pragma once

#include "sim/debugger/inferior/inferior.h"

enum { MAX_LOCALS = 256 };

/* 0 if there is no symbol. */
uint64_t function_start(HalfstepSymbols *symbols, uint64_t address);
bool is_same_line(const HalfstepLine *a, const HalfstepLine *b);
/* In unoptimised code, the first address at which a function's arguments can be read; otherwise `entry`. */
uint64_t skip_prologue(const Inferior *inferior, uint64_t entry);
/* Finds the address of the call that returns to `return_address`. */
bool find_call(const Inferior *inferior, uint64_t return_address, uint64_t *address);
