#include "sim/frontend/clean_text.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static bool is_harmless(wchar_t c)
{
    return c == '\t' || c == '\n' || (c >= ' ' && c < 0x7f) || (c >= 0xa0 && c < 0xfffe) ||
           (c > 0xffff && c <= 0x10ffff);
}

char *clean_text(const char *bytes, size_t size)
{
    char *clean = malloc(4 * size + 1), *out = clean;
    if (!clean)
        return NULL;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), previous = uselocale(utf8);
    for (size_t at = 0, length; at < size; at += length) {
        wchar_t c = 0;
        length = mbrtowc(&c, bytes + at, size - at, &(mbstate_t){0});
        if (length <= size - at && is_harmless(c)) {
            out = mempcpy(out, bytes + at, length);
        } else {
            out += sprintf(out, "\\x%02x", (unsigned char)bytes[at]);
            length = 1;
        }
    }
    *out = '\0';
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    return clean;
}
