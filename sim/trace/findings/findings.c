#include "sim/trace/findings/findings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/frontend/clock.h"
#include "sim/support/address_space.h"
#include "sim/trace/findings/diagnose.h"

static bool create_bare_machine(Check *check, HalfstepMachine **machine, const char *cpu)
{
    if (!(*machine = halfstep_create(HALFSTEP_BOARD_BARE)))
        return lines_fail(&check->lines, 0, "out of memory%s", address_space_hint());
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
