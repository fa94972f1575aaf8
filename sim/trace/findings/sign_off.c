#include "sim/trace/findings/sign_off.h"

#include <inttypes.h>
#include <stdarg.h>

__attribute__((format(printf, 4, 5))) static void object(Check *check, const char *key, uint64_t line,
                                                         const char *format, ...)
{
    Objection *objection = &check->objections[check->objection_count++];
    *objection = (Objection){key, line, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(objection->text, sizeof objection->text, format, arguments);
    va_end(arguments);
}

static void object_to_tally(Check *check, Tally tally)
{
    const Occurrence *first = &check->firsts[tally];
    const TallyName *name = &tally_names[tally];
    uint64_t count = check->tallies[tally];
    if (count)
        object(check, name->key, first->line, "%" PRIu64 " %s%s at line %" PRIu64 "%s%s", count,
               count == 1 ? name->one : name->many, count == 1 ? "," : ", the first", first->line,
               *first->what ? ": " : "", first->what);
}

void list_objections(Check *check)
{
    /* The other tallies are of what the architecture leaves open, what comes from outside the processor, and
     * what --ignore names. */
    static const Tally doubts[] = {TALLY_OMITTED_WRITES, TALLY_OMITTED_READS, TALLY_UNKNOWN_INPUTS,
                                   TALLY_UNPREDICTED,    TALLY_RESETS,        TALLY_UNKNOWN_REGISTERS,
                                   TALLY_DOUBTFUL_LINES, TALLY_DAMAGED};
    _Static_assert(sizeof doubts / sizeof *doubts + 3 <= MAX_OBJECTIONS, "all may be raised at once");
    if (check->why_not_from_entry)
        object(check, "start", 0, "%s", check->why_not_from_entry);
    if (check->ending == ENDING_EARLY || check->ending == ENDING_WINDOW)
        object(check, "end", check->lines.number, "the trace stops before the program exits");
    if (check->trusts_mmu)
        object(check, "untranslated", 0, "physical addresses and aborts cannot be checked, because %s",
               check->why_untranslated ? check->why_untranslated : "the program is not given");
    for (size_t i = 0; i < sizeof doubts / sizeof *doubts; i++)
        object_to_tally(check, doubts[i]);
}
