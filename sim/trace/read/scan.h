/* Picking apart a line that ends in '\n'. Nothing here moves past that, but digits are read 16 bytes at a
 * time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/frontend/bits.h"
#include "sim/frontend/text.h"

/* Keeps code that few steps need out of the way of the rest. */
#define SELDOM __attribute__((noinline))

typedef struct Word {
    const char *text;
    size_t length;
} Word;

enum { NOT_HEX = 16 };

/* Each character's value as a hexadecimal digit, XORed with NOT_HEX so that the rest may be left zero. */
extern const uint8_t hex_digit_table[256];

static inline unsigned hex_digit(char c)
{
    return hex_digit_table[(uint8_t)c] ^ NOT_HEX;
}

static inline bool is_letter(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline const char *skip_blanks(const char *p)
{
    while (is_blank(*p))
        p++;
    return p;
}

static inline const char *skip_word(const char *p)
{
    while (!is_separator(*p))
        p++;
    return p;
}

/* Takes the word at *p, which is empty at the end of the line, and moves to the next. */
static inline Word take_word(const char **p)
{
    const char *start = *p, *end = skip_word(start);
    *p = skip_blanks(end);
    return (Word){start, end - start};
}

/* Where `fragment`, which is in lower case, first occurs in the rest of the line, or null. */
static inline const char *find_in_line(const char *p, const char *fragment)
{
    for (; *p != '\n'; p++)
        if (starts_with(p, fragment))
            return p;
    return NULL;
}

static inline bool take_character(const char **p, char c)
{
    bool is_there = **p == c;
    *p += is_there;
    return is_there;
}

static inline bool word_is(Word word, const char *text)
{
    return word.length == __builtin_strlen(text) && starts_with(word.text, text);
}

/* ---- Sixteen characters at a time, in whatever vector unit the compiler finds */

typedef int8_t Sixteen __attribute__((vector_size(16))); /* characters, or as a set, -1 for each member */

typedef uint64_t Two __attribute__((vector_size(16)));

static inline Sixteen peek_sixteen(const char *p)
{
    Sixteen text;
    __builtin_memcpy(&text, p, sizeof text);
    return text;
}

static inline uint64_t peek_bytes(const char *p)
{
    uint64_t bytes;
    __builtin_memcpy(&bytes, p, sizeof bytes);
    return bytes;
}

/* The first eight of each, in turn. */
static inline Sixteen interleave(Sixteen a, Sixteen b)
{
    return (Sixteen){a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3],
                     a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]};
}

static inline Sixteen those_between(Sixteen text, char first, char last)
{
    typedef uint8_t Unsigned __attribute__((vector_size(16)));
    return (Unsigned)text - (uint8_t)first <= (uint8_t)(last - first);
}

/* A bit for each character that is in the set. */
static inline unsigned members(Sixteen set)
{
#ifdef __SSE2__
    return __builtin_ia32_pmovmskb128((char __attribute__((vector_size(16))))set);
#else
    unsigned bits = 0;
    for (unsigned i = 0; i < sizeof set; i++)
        bits |= (set[i] & 1u) << i;
    return bits;
#endif
}

/* How many of the first characters are in the set. */
static inline unsigned count_leading(Sixteen set)
{
    return __builtin_ctz(~members(set));
}

/* Skips at most 16. */
static inline const char *skip_digits(const char *p)
{
    return p + count_leading(those_between(peek_sixteen(p), '0', '9'));
}

/* Gives each character four bits of `*value`, and returns the set of those that are hexadecimal digits. */
static inline Sixteen pack_hex(Sixteen text, uint64_t *value)
{
    typedef uint16_t Pairs __attribute__((vector_size(16)));
    typedef uint8_t Bytes __attribute__((vector_size(8)));
    Sixteen letters = those_between(text | 0x20, 'a', 'f');
    Pairs pairs = (Pairs)((text + (letters & 9)) & 15);
    *value = __builtin_bswap64((uint64_t)__builtin_convertvector(pairs << 4 | pairs >> 8, Bytes));
    return letters | those_between(text, '0', '9');
}

/* Takes at most 16 hexadecimal digits, and returns their count. */
static inline __attribute__((always_inline)) unsigned take_hex_group(const char **p, uint64_t *value)
{
    uint64_t packed;
    unsigned count = count_leading(pack_hex(peek_sixteen(*p), &packed));
    *value = count ? packed >> (64 - 4 * count) : 0;
    *p += count;
    return count;
}

/* Takes the hexadecimal digits at *p and returns their count. Digits that do not fit are lost. */
static inline size_t take_hex(const char **p, uint64_t *value)
{
    size_t count = take_hex_group(p, value);
    for (unsigned digit; count >= 16 && (digit = hex_digit(**p)) != NOT_HEX; count++, ++*p)
        *value = *value << 4 | digit;
    return count;
}

static inline size_t take_wide_hex(const char **p, Bits *value)
{
    const char *start = *p;
    *value = 0;
    for (unsigned digit; (digit = hex_digit(**p)) != NOT_HEX; ++*p)
        *value = *value << 4 | digit;
    return *p - start;
}

static inline size_t take_decimal(const char **p, uint64_t *value)
{
    const char *start = *p, *at = start;
    uint64_t sum = 0;
    for (; is_digit(*at); at++)
        sum = sum * 10 + (*at - '0');
    *value = sum;
    *p = at;
    return at - start;
}
