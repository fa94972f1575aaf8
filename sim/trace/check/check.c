#include "sim/trace/check/check.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/trace/check/vectors.h"
#include "sim/trace/findings/sign_off.h"
#include "sim/trace/lockstep/lockstep.h"

bool is_record(const char *line)
{
    return is_tarmac_line(line) || is_qemu_line(line) || is_execlog_line(line) || is_vector_line(line);
}

static TraceReader *create_reader(Check *check, const char *line)
{
    if (is_qemu_line(line))
        return qemu_reader_create(&check->lines);
    return (is_execlog_line(line) ? execlog_reader_create : tarmac_reader_create)(&check->lines,
                                                                                  check->options->core);
}

/* The first line that belongs to a format decides. */
static void check_any_format(Check *check)
{
    Lines *lines = &check->lines;
    for (const char *line; (line = lines_next(lines));) {
        if (is_record(line)) {
            lines_push_back(lines);
            if (is_vector_line(line) && !is_execlog_line(line) && !is_tarmac_line(line))
                check_vectors(check);
            else
                check_lockstep(check, create_reader(check, line));
            return;
        }
        if (line[strspn(line, " \t\r-")] != '\n')
            count_other_line(lines, might_be_tarmac(line) || might_be_vector(line));
    }
    if (!*check->lines.error)
        lines_fail(&check->lines, 0, "%s",
                   check->lines.number ? "found no Tarmac record, QEMU register dump or test vector"
                                       : "the file is empty");
}

static uint64_t values_compared(const Check *check)
{
    const uint64_t *tallies = check->tallies;
    return tallies[TALLY_REGISTERS] + tallies[TALLY_FLAGS] + tallies[TALLY_STORED_BYTES] +
           tallies[TALLY_ADDRESSES];
}

static void tally_lines(Check *check)
{
    const Lines *lines = &check->lines;
    check->tallies[TALLY_OTHER_LINES] += lines->other_count;
    check->tallies[TALLY_DOUBTFUL_LINES] = lines->doubtful_count;
    check->firsts[TALLY_DOUBTFUL_LINES].line = lines->first_doubtful;
    check->tallies[TALLY_DAMAGED] = lines->damaged_count;
    check->firsts[TALLY_DAMAGED].line = lines->first_damaged;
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
    tally_lines(check);
    if (check->progress_shown_at)
        fputs("\r\033[K", stderr);
    if (!*check->lines.error && !check->divergence_count && !check->reached_limit && !values_compared(check))
        lines_fail(&check->lines, 0,
                   "nothing was compared: it has no register value, flag or store to check");
    if (*check->lines.error) {
        say_what_matched(check);
        return CHECK_UNUSABLE;
    }
    if (check->divergence_count || check->reached_limit)
        return check->divergence_count ? CHECK_DIFFERED : CHECK_LIMITED;
    if (options->sign_off)
        list_objections(check);
    return check->objection_count ? CHECK_NOT_SIGNED_OFF : CHECK_PASSED;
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
