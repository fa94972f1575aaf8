#include "sim/frontend/option_values.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "halfstep/hex.h"
#include "sim/frontend/streams.h"

bool parse_option_number(const char *option, const char *text, uint64_t *value)
{
    static const char units[] = "KMG";
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unit - units + 1) : 0;
    if (!isdigit((unsigned char)text[0]) || end[unit != NULL]) {
        report_error("%s: '%s' is not a number (decimal or 0x, with an optional K, M or G)", option, text);
        return false;
    }
    if (errno == ERANGE || number > UINT64_MAX >> shift) {
        report_error("%s: %s does not fit in 64 bits", option, text);
        return false;
    }
    *value = number << shift;
    return true;
}

bool parse_memory_option(const char *text, uint64_t *size)
{
    enum { MIB = 1 << 20 };
    if (!parse_option_number("--memory", text, size))
        return false;
    /* A number of bytes would be at least this, and a number of MiB less. */
    if (*size < MIB && !text[strspn(text, "0123456789")])
        *size *= MIB;
    if (*size < MIB)
        report_error("--memory: %s is less than the minimum of 1M", text);
    return *size >= MIB;
}

bool parse_image_option(const char *text, char path[PATH_MAX], uint64_t *address)
{
    const char *at = strrchr(text, '@');
    bool is_bare = halfstep_is_hex_image(text);
    if (!is_bare && (!at || at == text || !at[1]))
        return !report_error(
            "--load: '%s' is neither a hex image nor FILE@ADDR, such as image.bin@0x40000000", text);
    snprintf(path, PATH_MAX, "%.*s", (int)(is_bare ? strlen(text) : (size_t)(at - text)), text);
    *address = 0;
    return is_bare || parse_option_number("--load", at + 1, address);
}

/* The position of `text` among the null-terminated `choices`, or -1. */
static int find_choice(const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (!strcasecmp(text, choices[i]))
            return i;
    return -1;
}

bool parse_isa_option(const char *text, HalfstepIsa *isa)
{
    int choice = find_choice(text, (const char *[]){"a64", "a32", "t32", NULL});
    if (choice < 0)
        report_error("--isa: '%s' is not a64, a32 or t32", text);
    else
        *isa = choice;
    return choice >= 0;
}

bool parse_gic_option(const char *text, uint64_t *version)
{
    int choice = find_choice(text, (const char *[]){"2", "3", NULL});
    if (choice < 0)
        report_error("--gic: '%s' is not 2 or 3", text);
    else
        *version = 2 + choice;
    return choice >= 0;
}

bool parse_reset_option(const char *text, HalfstepReset *reset)
{
    int choice = find_choice(text, (const char *[]){"warm", "cold", "el2", "el3", NULL});
    if (choice < 0)
        report_error("--reset: '%s' is not warm, cold, el2 or el3", text);
    else
        *reset = choice;
    return choice >= 0;
}
