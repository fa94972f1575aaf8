/* Makes the semihosting calls that a script at SCRIPT lists, one to a line, and prints each result in braces.
 *
 * A line is an operation and the fields of its block, or, after "=", its parameter itself. A value is a
 * number, "buffer", "handle" (from the latest SYS_OPEN), or 'TEXT for that text's address. The line "show N"
 * prints N bytes of the buffer, and "block N" a field of the latest block. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/semihosting.h"

#define SCRIPT ((char *)0x4c000000)

static unsigned char buffer[1 << 17];
static uintptr_t block[4], handle;

static uintptr_t value_of(const char *word)
{
    if (word[0] == '\'')
        return (uintptr_t)(word + 1);
    if (!strcmp(word, "buffer"))
        return (uintptr_t)buffer;
    return strcmp(word, "handle") ? strtoul(word, NULL, 0) : handle;
}

static void show(size_t size)
{
    printf("{x");
    for (size_t i = 0; i < size; i++)
        printf("%02x", buffer[i]);
    printf("}");
}

static void call(uintptr_t operation, char *words)
{
    uintptr_t parameter = (uintptr_t)block;
    if (words && words[0] == '=')
        parameter = value_of(words + 2);
    else
        for (int i = 0; words; i++)
            block[i] = value_of(strsep(&words, " "));
    intptr_t result = semihost(operation, parameter);
    if (operation == 1)
        handle = result;
    printf("{%ld}", (long)result);
}

int main(void)
{
    for (char *script = SCRIPT, *line; (line = strsep(&script, "\n")) && *line;) {
        const char *first = strsep(&line, " ");
        if (!strcmp(first, "show"))
            show(value_of(line));
        else if (!strcmp(first, "block"))
            printf("{%ld}", (long)block[value_of(line)]);
        else
            call(value_of(first), line);
    }
    return 0;
}
