/* Printing into a caller's buffer. */
#pragma once

#include <stdio.h>

/* Closing the stream terminates the text. Null if there is no room, or no memory. */
static inline FILE *open_text_stream(char *text, size_t size)
{
    if (size == 0)
        return NULL;
    text[0] = '\0';
    return fmemopen(text, size, "w");
}
