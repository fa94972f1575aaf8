/* picolibc's string functions go a byte at a time. These go by unaligned words, as a larger library's do. The
 * build renames them, and their uses in strings.c, because the start-up code runs before the MMU is on. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uintptr_t __attribute__((may_alias, aligned(1))) Word;

#define ONES (UINTPTR_MAX / 255)

static bool has_zero_byte(uintptr_t word)
{
    return (word - ONES) & ~word & ONES << 7;
}

size_t strlen(const char *string)
{
    const char *end = string;
    while (!has_zero_byte(*(const Word *)end))
        end += sizeof(Word);
    while (*end)
        end++;
    return end - string;
}

char *strcpy(char *restrict to, const char *restrict from)
{
    return memcpy(to, from, strlen(from) + 1);
}

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    char *out = to;
    const char *in = from;
    for (; size >= 4 * sizeof(Word);
         size -= 4 * sizeof(Word), out += 4 * sizeof(Word), in += 4 * sizeof(Word))
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            ((Word *)out)[i] = ((const Word *)in)[i];
    for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word), in += sizeof(Word))
        *(Word *)out = *(const Word *)in;
    while (size--)
        *out++ = *in++;
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    char *out = to;
    for (; size >= 4 * sizeof(Word); size -= 4 * sizeof(Word), out += 4 * sizeof(Word))
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            ((Word *)out)[i] = (uint8_t)byte * ONES;
    while (size--)
        *out++ = (char)byte;
    return to;
}
