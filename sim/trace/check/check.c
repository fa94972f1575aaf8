#include "sim/trace/check/check.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/trace/check/vectors.h"
#include "sim/trace/lockstep/lockstep.h"
#include "sim/trace/read/step.h"

/* The first line that belongs to a format decides. */
static void check_any_format(Check *check)
{
    for (const char *line; (line = lines_next(&check->lines));) {
        bool is_qemu = is_qemu_line(line), is_vectors = is_vector_line(line);
        if (is_qemu || is_vectors || is_tarmac_line(line)) {
            lines_push_back(&check->lines);
            if (is_vectors)
                check_vectors(check);
            else
                check_lockstep(check, is_qemu);
            return;
        }
        check->tallies[TALLY_OTHER_LINES] += line[strspn(line, " \t\r-")] != '\n';
    }
    if (!*check->lines.error)
        lines_fail(&check->lines, 0, "%s",
                   check->lines.number ? "found no Tarmac record, QEMU register dump or test vector"
                                       : "the file is empty");
}

static uint64_t values_compared(const Check *check)
{
    return check->tallies[TALLY_REGISTERS] + check->tallies[TALLY_FLAGS] + check->tallies[TALLY_STORED_BYTES];
}

/* A trace that was cut off by a crash is still worth an answer about the part that is there. */
static void say_what_matched(Check *check)
{
    size_t length = strlen(check->lines.error);
    uint64_t count = check->tallies[TALLY_INSTRUCTIONS];
    if (count > 1 && values_compared(check) && !check->divergence_count)
        snprintf(check->lines.error + length, sizeof check->lines.error - length,
                 " (nothing differed in the first %" PRIu64 " %s)", count,
                 check->is_vectors ? "cases" : "instructions");
}

Verdict check_file(Check *check, const char *path, const CheckOptions *options)
{
    *check = (Check){.options = options, .format = "unknown format"};
    bool is_open = lines_open(&check->lines, path);
    check->lines.skips_damaged = options->skip_damaged;
    if (is_open)
        check_any_format(check);
    check->tallies[TALLY_DAMAGED] = check->lines.damaged_count;
    if (check->progress_shown_at)
        fputs("\r\033[K", stderr);
    if (!*check->lines.error && !check->divergence_count && !check->reached_limit && !values_compared(check))
        lines_fail(&check->lines, 0,
                   "nothing was compared: it has no register value, flag or store to check");
    if (*check->lines.error) {
        say_what_matched(check);
        return CHECK_UNUSABLE;
    }
    return check->divergence_count ? CHECK_DIFFERED : check->reached_limit ? CHECK_LIMITED : CHECK_PASSED;
}

void check_free(Check *check)
{
    lines_close(&check->lines);
    for (unsigned i = 0; i < check->group_count; i++)
        free(check->groups[i]);
    if (check->machine)
        halfstep_destroy(check->machine);
    if (check->scratch)
        halfstep_destroy(check->scratch);
}
