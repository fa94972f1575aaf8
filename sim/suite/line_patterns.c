#include "sim/suite/line_patterns.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/streams.h"

enum { PROBLEM_BYTES = 128 };

static bool compiles(regex_t *compiled, const char *before, const char *text, const char *after,
                     char problem[PROBLEM_BYTES])
{
    char *whole;
    if (asprintf(&whole, "%s%s%s", before, text, after) < 0)
        return !snprintf(problem, PROBLEM_BYTES, "out of memory");
    int error = regcomp(compiled, whole, REG_EXTENDED | REG_NOSUB);
    if (error)
        regerror(error, compiled, problem, PROBLEM_BYTES);
    free(whole);
    return !error;
}

/* regcomp() takes Perl's \d for a plain d, and a --fail-on that can never match would let every run pass. */
static const char *find_foreign_escape(const char *text)
{
    for (; (text = strchr(text, '\\')) && text[1]; text += 2)
        if (isalnum((unsigned char)text[1]) && !strchr("bBsSwW", text[1]))
            return text;
    return NULL;
}

static bool is_usable(const char *text, char problem[PROBLEM_BYTES])
{
    const char *escape = find_foreign_escape(text);
    if (escape)
        return !snprintf(problem, PROBLEM_BYTES, "an extended regular expression has no %.2s%s", escape,
                         escape[1] == 'd' ? "; write [0-9]" : "");
    regex_t compiled;
    if (!compiles(&compiled, "", text, "", problem))
        return false;
    bool matches_anything = regexec(&compiled, "", 0, NULL, 0) == 0;
    regfree(&compiled);
    if (matches_anything)
        return !snprintf(problem, PROBLEM_BYTES, "it matches even an empty line");
    /* regcomp() lets a lone ) pass, but it would close the group that the pattern is about to be put in. */
    if (!compiles(&compiled, "(", text, "", problem))
        return true;
    regfree(&compiled);
    return !snprintf(problem, PROBLEM_BYTES, "Unmatched ); write \\) for the character");
}

static void pattern_free(LinePattern *pattern)
{
    if (pattern->alternatives)
        regfree(&pattern->compiled);
    free(pattern->alternatives);
    pattern->alternatives = NULL;
}

static bool add_pattern(LinePattern *pattern, const char *option, const char *text)
{
    char problem[PROBLEM_BYTES], *all;
    const char *earlier = pattern->alternatives;
    if (!is_usable(text, problem))
        return !report_error("%s '%s': %s", option, text, problem);
    if (asprintf(&all, "%s%s(%s)", earlier ? earlier : "", earlier ? "|" : "", text) < 0)
        return !report_error("out of memory");
    pattern_free(pattern);
    /* Anchored to the start of the text, a search is one pass. Otherwise ".*FAIL" is tried again from each
     * byte of a long line. */
    if (!compiles(&pattern->compiled, "\\`.*(", all, ")", problem)) {
        free(all);
        return !report_error("%s '%s': %s", option, text, problem);
    }
    pattern->alternatives = all;
    return true;
}

bool add_pass_pattern(VerdictPatterns *patterns, const char *text)
{
    return add_pattern(&patterns->pass, "--pass-on", text);
}

bool add_fail_pattern(VerdictPatterns *patterns, const char *text)
{
    return add_pattern(&patterns->fail, "--fail-on", text);
}

void verdict_patterns_free(VerdictPatterns *patterns)
{
    pattern_free(&patterns->pass);
    pattern_free(&patterns->fail);
}

bool pattern_matches(const LinePattern *pattern, const char *text, int flags)
{
    return pattern->alternatives && regexec(&pattern->compiled, text, 0, NULL, flags) == 0;
}
