#include "sim/suite/compare_texts.h"

#include <stdio.h>
#include <string.h>

#include "sim/frontend/text.h"

enum { SHOWN_LINE_BYTES = 200 };

/* The length without the line's ending, be it LF or CRLF. */
static size_t text_length(const char *line, size_t length)
{
    length -= length && line[length - 1] == '\n';
    while (length && line[length - 1] == '\r')
        length--;
    return length;
}

static void show_line(const char *label, const char *line, size_t length, size_t first_difference)
{
    size_t skipped = first_difference > SHOWN_LINE_BYTES / 2 ? first_difference - SHOWN_LINE_BYTES / 2 : 0;
    fputs(label, stderr);
    if (line) {
        fputs(skipped ? "..." : "", stderr);
        fwrite(line + skipped, 1, length - skipped < SHOWN_LINE_BYTES ? length - skipped : SHOWN_LINE_BYTES,
               stderr);
    }
    fputs(line ? "\n" : "(the end)\n", stderr);
}

static const char *skip_byte_order_mark(const char *text, size_t *size)
{
    size_t mark = byte_order_mark_length(text, *size);
    *size -= mark;
    return text + mark;
}

/* Takes the next line of a text, or gives null at its end. */
static const char *take_line(const char **text, size_t *size, size_t *length)
{
    const char *line = *text, *newline = memchr(line, '\n', *size);
    size_t whole = newline ? (size_t)(newline + 1 - line) : *size;
    *length = text_length(line, whole);
    *text += whole;
    *size -= whole;
    return whole ? line : NULL;
}

size_t compare_texts(const char *expected, size_t expected_size, const char *actual, size_t actual_size)
{
    size_t wanted_length, got_length;
    actual = skip_byte_order_mark(actual, &actual_size);
    expected = skip_byte_order_mark(expected, &expected_size);
    for (size_t number = 1; expected_size || actual_size; number++) {
        const char *wanted = take_line(&expected, &expected_size, &wanted_length),
                   *got = take_line(&actual, &actual_size, &got_length);
        size_t same = 0;
        while (same < wanted_length && same < got_length && wanted[same] == got[same])
            same++;
        if (same == wanted_length && same == got_length) /* so blank lines at the end do not count */
            continue;
        show_line("expected: ", wanted, wanted_length, same);
        show_line("     got: ", got, got_length, same);
        return number;
    }
    return 0;
}
