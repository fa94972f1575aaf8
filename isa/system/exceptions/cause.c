#include "isa/system/exceptions/cause.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Each returns the new end of the text, which stops at `limit`. */
static char *append(char *end, const char *limit, const char *from, size_t length)
{
    return mempcpy(end, from, length < (size_t)(limit - end) ? length : (size_t)(limit - end));
}

static inline char *append_number(char *end, const char *limit, uint64_t value, unsigned base)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = "0123456789abcdef"[value % base];
    while (value /= base);
    return append(end, limit, first, digits + sizeof digits - first);
}

static inline bool skip(const char **format, const char *conversion)
{
    size_t length = 0;
    for (; conversion[length]; length++)
        if ((*format)[length] != conversion[length])
            return false;
    *format += length;
    return true;
}

void format_cause(char *text, size_t size, const char *format, va_list arguments)
{
    char *end = text, *limit = text + size - 1;
    for (;;) {
        const char *conversion = strchrnul(format, '%');
        end = append(end, limit, format, conversion - format);
        format = conversion;
        if (!*format) {
            *end = '\0';
            return;
        }
        if (skip(&format, "%s")) {
            const char *string = va_arg(arguments, const char *);
            end = append(end, limit, string, strlen(string));
        } else if (skip(&format, "%u")) {
            end = append_number(end, limit, va_arg(arguments, unsigned), 10);
        } else if (skip(&format, "%#x")) {
            unsigned value = va_arg(arguments, unsigned);
            end = append_number(value ? append(end, limit, "0x", 2) : end, limit, value, 16);
        } else if (skip(&format, "%" PRIx64)) {
            end = append_number(end, limit, va_arg(arguments, uint64_t), 16);
        } else {
            vsnprintf(end, limit + 1 - end, format, arguments);
            return;
        }
    }
}
