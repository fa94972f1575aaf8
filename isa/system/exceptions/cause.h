/* Every exception's cause is put into words, and a kernel takes so many that vsnprintf() would show. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

/* As vsnprintf(). It is quick for %s, %u, %#x and PRIx64, with no width. */
void format_cause(char *text, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
