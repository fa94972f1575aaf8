/* The regular expressions of --pass-on and --fail-on. */
#pragma once

#include <regex.h>
#include <stdbool.h>

/* All the patterns that were given with one option. Starts zeroed. */
typedef struct LinePattern {
    char *alternatives; /* null if there are none */
    regex_t compiled;
} LinePattern;

typedef struct VerdictPatterns {
    LinePattern pass, fail;
} VerdictPatterns;

/* Each adds an extended regular expression, or else reports what is wrong with it and returns false. */
bool add_pass_pattern(VerdictPatterns *patterns, const char *text);
bool add_fail_pattern(VerdictPatterns *patterns, const char *text);
void verdict_patterns_free(VerdictPatterns *patterns);

static inline bool has_verdict_patterns(const VerdictPatterns *patterns)
{
    return patterns->pass.alternatives || patterns->fail.alternatives;
}

/* `flags` are those of regexec(). */
bool pattern_matches(const LinePattern *pattern, const char *text, int flags);
