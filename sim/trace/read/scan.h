/* Picking apart a line that ends in '\n'. Nothing here moves past that, but digits are read 8 bytes at a
 * time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned __int128 Bits;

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

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Only for comparing with lower-case letters. */
static inline char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c + 'a' - 'A') : c;
}

static inline bool is_letter(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline bool is_separator(char c)
{
    return (uint8_t)c <= ' ';
}

static inline bool is_blank(char c)
{
    return is_separator(c) && c != '\n';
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

/* Whether the text begins with `prefix`, which is in lower case, in either case. */
static inline bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && lower(*text) == *prefix)
        text++, prefix++;
    return !*prefix;
}

/* The list ends with null. */
static inline bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

/* Where `fragment`, which is in lower case, first occurs in the rest of the line, or null. */
static inline const char *find_in_line(const char *p, const char *fragment)
{
    for (; *p != '\n'; p++)
        if (starts_with(p, fragment))
            return p;
    return NULL;
}

static inline bool word_is(Word word, const char *text)
{
    return word.length == __builtin_strlen(text) && starts_with(word.text, text);
}

/* ---- Eight characters at a time. A set of them is a word with the top bits of its members' bytes set. */

#define EACH_BYTE UINT64_C(0x0101010101010101)

static inline uint64_t peek_bytes(const char *p)
{
    uint64_t bytes;
    __builtin_memcpy(&bytes, p, sizeof bytes);
    return bytes;
}

static inline uint64_t bytes_between(uint64_t bytes, char first, char last)
{
    uint64_t plain = bytes & 0x7f * EACH_BYTE;
    return (plain + (0x80 - first) * EACH_BYTE) & ~(plain + (0x7f - last) * EACH_BYTE) & ~bytes &
           0x80 * EACH_BYTE;
}

static inline uint64_t digit_bytes(uint64_t bytes)
{
    return bytes_between(bytes, '0', '9');
}

/* How many of the first characters are in the set. */
static inline unsigned count_leading(uint64_t set)
{
    uint64_t others = ~set & 0x80 * EACH_BYTE;
    return others ? __builtin_ctzll(others) / 8 : 8;
}

static inline const char *skip_digits(const char *p)
{
    unsigned count;
    while ((count = count_leading(digit_bytes(peek_bytes(p)))) == 8)
        p += 8;
    return p + count;
}

/* The value of the hexadecimal digits that the next 8 characters begin with. Returns their count. */
static inline unsigned peek_hex_word(const char *p, uint64_t *value)
{
    uint64_t x = peek_bytes(p);
    unsigned count = count_leading(digit_bytes(x) | bytes_between(x | 0x20 * EACH_BYTE, 'a', 'f'));
    x = __builtin_bswap64(((x & 15 * EACH_BYTE) + 9 * (x >> 6 & EACH_BYTE)) & 15 * EACH_BYTE);
    x = (x | x >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    x = (x | x >> 8) & UINT64_C(0x0000ffff0000ffff);
    *value = ((x | x >> 16) & UINT32_MAX) >> 4 * (8 - count);
    return count;
}

/* Takes at most 16 hexadecimal digits, and returns their count. */
static inline unsigned take_hex_group(const char **p, uint64_t *value)
{
    unsigned count = peek_hex_word(*p, value);
    if (count == 8 && hex_digit((*p)[8]) != NOT_HEX) {
        uint64_t rest;
        unsigned more = peek_hex_word(*p + 8, &rest);
        *value = *value << 4 * more | rest;
        count += more;
    }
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

static inline Bits byte_mask(unsigned size)
{
    return size >= 16 ? ~(Bits)0 : ((Bits)1 << 8 * size) - 1;
}
