#include "sim/trace/check/check.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/frontend/clock.h"
#include "sim/trace/check/diagnose.h"
#include "sim/trace/read/step.h"

static bool create_bare_machine(Check *check, HalfstepMachine **machine, const char *cpu)
{
    if (!(*machine = halfstep_create(HALFSTEP_BOARD_BARE)))
        return lines_fail(&check->lines, 0, "out of memory");
    halfstep_set_strict(*machine, check->options->strict);
    if (!cpu || halfstep_set_cpu(*machine, cpu))
        return true;
    return lines_fail(&check->lines, 0, "%s: %s", check->options->cpu ? "--cpu" : "the header's CPU",
                      halfstep_error(*machine));
}

bool check_create_machines(Check *check, const char *default_cpu)
{
    const char *cpu = check->options->cpu ? check->options->cpu : default_cpu;
    return create_bare_machine(check, &check->machine, cpu) &&
           create_bare_machine(check, &check->scratch, cpu);
}

static const char *diagnosis_name(const Divergence *divergence)
{
    return divergence->diagnosis_count ? divergence->diagnoses[0].name : "";
}

/* Once there are too many groups, the last takes the rest. */
static Group *group_for(Check *check, const Divergence *divergence)
{
    HalfstepInstruction insn = disassemble_executed(&divergence->executed, false);
    char mnemonic[sizeof check->groups[0]->mnemonic];
    const char *text = insn.is_defined ? insn.text : "undefined";
    snprintf(mnemonic, sizeof mnemonic, "%.*s", (int)strcspn(text, " "), text);
    for (unsigned i = 0; i < check->group_count; i++) {
        Group *group = check->groups[i];
        if (strcmp(group->mnemonic, mnemonic) == 0 &&
            strcmp(diagnosis_name(&group->first), diagnosis_name(divergence)) == 0)
            return group;
    }
    if (check->group_count == MAX_GROUPS)
        return check->groups[MAX_GROUPS - 1];
    Group *group = malloc(sizeof *group);
    if (!group)
        return NULL;
    *group = (Group){.first = *divergence};
    check->groups[check->group_count++] = group;
    snprintf(group->mnemonic, sizeof group->mnemonic, "%s",
             check->group_count == MAX_GROUPS ? "others" : mnemonic);
    for (unsigned i = 0; i < divergence->difference_count; i++) {
        Difference *difference = &group->first.differences[i];
        lines_recall(&check->lines, difference->line, difference->quote, sizeof difference->quote);
        if (lines_is_unterminated(&check->lines, difference->line) && !*difference->note)
            strcpy(difference->note, "the file ends in this line without a newline, and may be cut off");
    }
    return group;
}

bool check_diverged(Check *check, Divergence *divergence)
{
    diagnose(divergence, check->scratch);
    Group *group = group_for(check, divergence);
    if (!group)
        return lines_fail(&check->lines, 0, "out of memory");
    group->count++;
    check->divergence_count++;
    return check->options->keep_going;
}

SELDOM static void show_progress(Check *check)
{
    static const char bar[] = "##############################";
    enum { BAR_WIDTH = sizeof bar - 1 };
    double now = seconds_now(), done = lines_progress(&check->lines);
    if (now - check->progress_shown_at < 0.1)
        return;
    check->progress_shown_at = now;
    fputs("\r\033[K", stderr);
    if (done >= 0)
        fprintf(stderr, "[%-*.*s] %3.0f%%  ", BAR_WIDTH, (int)(done * BAR_WIDTH), bar, 100 * done);
    fprintf(stderr, "%.1f million checked, %" PRIu64 " differ",
            (double)check->tallies[TALLY_INSTRUCTIONS] / 1e6, check->divergence_count);
}

bool check_count_instruction(Check *check)
{
    uint64_t *count = &check->tallies[TALLY_INSTRUCTIONS];
    check->reached_limit = *count == check->options->max_steps;
    if (check->reached_limit)
        return false;
    if (++*count % (1 << 16) == 0 && check->options->show_progress)
        show_progress(check);
    return true;
}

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
