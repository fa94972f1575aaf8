/* Comparing a program's output with what is expected, however an editor has saved that. */
#pragma once

#include <stddef.h>

/* Returns the number of the first line that differs, which it also shows on standard error, or 0 if none
 * does. */
size_t compare_texts(const char *expected, size_t expected_size, const char *actual, size_t actual_size);
