/* A recursive-descent parser that digests JSON documents. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum { DOCUMENTS = 48, DEEPEST = 4, WIDEST = 6, LONGEST_LEAF = 40 };
enum { MOST_VALUES = 2 * WIDEST * WIDEST * WIDEST * WIDEST };

typedef struct {
    const char *next;
    uint32_t digest;
} Parser;

static void note(Parser *parser, uint32_t value)
{
    parser->digest = parser->digest * 31 + value;
}

static char peek(Parser *parser)
{
    while (*parser->next == ' ' || *parser->next == '\n' || *parser->next == '\t')
        parser->next++;
    return *parser->next;
}

static bool accept(Parser *parser, char wanted)
{
    if (peek(parser) != wanted)
        return false;
    parser->next++;
    return true;
}

static bool parse_keyword(Parser *parser, const char *keyword)
{
    size_t length = strlen(keyword);
    if (strncmp(parser->next, keyword, length) != 0)
        return false;
    parser->next += length;
    note(parser, length);
    return true;
}

static bool parse_string(Parser *parser)
{
    if (!accept(parser, '"'))
        return false;
    for (char c; (c = *parser->next++) != '"'; note(parser, c)) {
        if (c == '\\' && (c = *parser->next++) == 'n')
            c = '\n';
        if (c == 0)
            return false;
    }
    return true;
}

static bool parse_number(Parser *parser)
{
    bool negative = accept(parser, '-');
    const char *start = parser->next;
    uint32_t value = 0;
    while (*parser->next >= '0' && *parser->next <= '9')
        value = value * 10 + (*parser->next++ - '0');
    note(parser, negative ? -value : value);
    return parser->next > start;
}

KERNEL bool parse_value(Parser *parser);

static bool parse_members(Parser *parser, char closer)
{
    parser->next++;
    if (accept(parser, closer))
        return true;
    do {
        if (closer == '}' && !(parse_string(parser) && accept(parser, ':')))
            return false;
        if (!parse_value(parser))
            return false;
    } while (accept(parser, ','));
    return accept(parser, closer);
}

KERNEL bool parse_value(Parser *parser)
{
    switch (peek(parser)) {
    case '{': return parse_members(parser, '}');
    case '[': return parse_members(parser, ']');
    case '"': return parse_string(parser);
    case 't': return parse_keyword(parser, "true");
    case 'f': return parse_keyword(parser, "false");
    case 'n': return parse_keyword(parser, "null");
    default: return parse_number(parser);
    }
}

static char *append(char *out, const char *text)
{
    return out + strlen(strcpy(out, text));
}

static char *write_leaf(char *out)
{
    static const char *const leaves[] = {
        "true",    "false", "null", "\"ok\"", "\"sensor \\\"north\\\"\"", "\"first line\\nsecond line\"",
        "\"eth0\""};
    if (random_below(2))
        return append(out, leaves[random_below(COUNT(leaves))]);
    if (random_below(4) == 0)
        *out++ = '-';
    for (int digits = 1 + random_below(7); digits--;)
        *out++ = '1' + random_below(9);
    return out;
}

static char *write_value(char *out, unsigned depth)
{
    static const char *const keys[] = {
        "\"id\": ", "\"name\": ", "\"timestamp\": ", "\"x\":", "\"readings\": "};
    if (random_below(DEEPEST) < depth)
        return write_leaf(out);
    bool object = random_below(3);
    *out++ = object ? '{' : '[';
    for (int left = 2 + random_below(WIDEST - 1); left--;) {
        if (object)
            out = append(out, keys[random_below(COUNT(keys))]);
        out = append(write_value(out, depth + 1), !left ? "" : object ? ",\n    " : ", ");
    }
    return append(out, object ? "}" : "]");
}

int main(void)
{
    static char *documents[DOCUMENTS];
    for (int i = 0; i < DOCUMENTS; i++) {
        char draft[MOST_VALUES * 2 * LONGEST_LEAF];
        write_value(draft, 0);
        documents[i] = strdup(draft);
    }
    for (unsigned round = 0; round < rounds(1700); round++)
        for (int i = 0; i < DOCUMENTS; i++) {
            Parser parser = {documents[random_below(DOCUMENTS)], round};
            if (!parse_value(&parser))
                return 1;
            checksum_word(parser.digest);
        }
    checksum_print();
}
