/* Making a guest's or a file's bytes safe to show. */
#pragma once

#include <stddef.h>

/* A copy that is safe in XML, in JSON and on a terminal: control characters other than tab and newline, and
 * bytes that are not UTF-8, are spelled \xNN. Free it. Null if memory has run out. */
char *clean_text(const char *bytes, size_t size);
