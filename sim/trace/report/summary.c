/* The whole result of a check, for a person to read. */
#include <inttypes.h>

#include "sim/trace/report/report.h"

enum { MAX_GROUPS_IN_FULL = 20 };

const TallyName tally_names[TALLY_COUNT] = {
    [TALLY_INSTRUCTIONS] = {"instructions", "instruction", "instructions"},
    [TALLY_OPCODES] = {"opcodes", "opcode", "opcodes"},
    [TALLY_REGISTERS] = {"registers", "register value", "register values"},
    [TALLY_FLAGS] = {"flags", "set of flags", "sets of flags"},
    [TALLY_STORED_BYTES] = {"stored_bytes", "stored byte", "stored bytes"},
    [TALLY_LOADED_BYTES] = {"loaded_bytes", "loaded byte", "loaded bytes"},
    [TALLY_PHYSICAL_ADDRESSES] = {"physical_addresses", "physical address", "physical addresses"},
    [TALLY_EXCEPTIONS] = {"exceptions", "exception", "exceptions"},
    [TALLY_SEMIHOSTING] = {"semihosting_calls", "semihosting or firmware call",
                           "semihosting or firmware calls"},
    [TALLY_UNSPECIFIED] = {"open_results", "read of a device, counter or ID register",
                           "reads of devices, counters or ID registers"},
    [TALLY_INTERRUPTS] = {"interrupts", "interrupt's arrival", "interrupts' arrivals"},
    [TALLY_ABORTS] = {"aborts", "abort", "aborts"},
    [TALLY_SPOILED] = {"spoiled_registers", "register that an abort left UNKNOWN",
                       "registers that aborts left UNKNOWN"},
    [TALLY_LEARNED_BYTES] = {"learned_bytes", "byte of memory learned from the trace",
                             "bytes of memory learned from the trace"},
    [TALLY_UNKNOWN_INPUTS] = {"unknown_inputs", "instruction with an input that the trace never gave",
                              "instructions with inputs that the trace never gave"},
    [TALLY_OMITTED_WRITES] = {"omitted_writes", "write that this format omits",
                              "writes that this format omits"},
    [TALLY_UNKNOWN_REGISTERS] = {"unknown_registers", "value of a register that halfstep lacks",
                                 "values of registers that halfstep lacks"},
    [TALLY_IGNORED] = {"ignored", "ignored value", "ignored values"},
    [TALLY_OTHER_CORES] = {"other_cores", "record of another core", "records of other cores"},
    [TALLY_OTHER_LINES] = {"other_lines", "line of another kind", "lines of other kinds"},
    [TALLY_DAMAGED] = {"damaged", "damaged record", "damaged records"},
};

static void print_tallies(FILE *out, const Check *check, const char *title, Tally first, Tally limit)
{
    bool any = false;
    for (Tally i = first; i < limit; i++) {
        uint64_t count = check->tallies[i];
        if (count)
            fprintf(out, "%s%" PRIu64 " %s", any ? ", " : title, count,
                    count == 1 ? tally_names[i].one : tally_names[i].many);
        any |= count != 0;
    }
    if (any)
        fputc('\n', out);
}

void report_summary(FILE *out, const Check *check, Verdict verdict)
{
    uint64_t count = check->tallies[TALLY_INSTRUCTIONS];
    const char *unit = check->is_vectors ? "case" : "instruction", *plural = count == 1 ? "" : "s";
    fprintf(out, "%s (%s): ", check->lines.name, check->format);
    if (!check->divergence_count)
        fprintf(out, "%" PRIu64 " %s%s match%s%s\n", count, unit, plural, *plural ? "" : "es",
                verdict == CHECK_LIMITED ? ", and there the limit was reached" : "");
    else if (check->options->keep_going)
        fprintf(out, "%" PRIu64 " of %" PRIu64 " %s%s differ%s\n", check->divergence_count, count, unit,
                plural, check->divergence_count == 1 ? "s" : "");
    else
        fprintf(out, "stopped at the first difference; --keep-going finds the rest\n");
    print_tallies(out, check, "  compared: ", TALLY_INSTRUCTIONS + 1, TALLY_FIRST_UNCOMPARED);
    print_tallies(out, check, "  not compared: ", TALLY_FIRST_UNCOMPARED, TALLY_COUNT);
    if (check->caveat)
        fprintf(out, "  note: %s\n", check->caveat);
    if (check->why_untranslated)
        fprintf(out, "  note: physical addresses and aborts were taken on trust, because %s\n",
                check->why_untranslated);
}

static void print_groups(FILE *out, const Check *check)
{
    fprintf(out, "%10s  %10s  %-16s  %s\n", "count", "first line", "instruction", "first difference");
    for (unsigned i = 0; i < check->group_count; i++) {
        const Group *group = check->groups[i];
        const Divergence *first = &group->first;
        fprintf(out, "%10" PRIu64 "  %10" PRIu64 "  %-16s  %s", group->count, first->differences[0].line,
                group->mnemonic, first->differences[0].what);
        if (first->diagnosis_count)
            fprintf(out, " [%s]", first->diagnoses[0].name);
        fputc('\n', out);
    }
    fputc('\n', out);
}

void report_text(FILE *out, const Check *check, Verdict verdict)
{
    for (unsigned i = 0; i < check->group_count && i < MAX_GROUPS_IN_FULL; i++) {
        report_divergence(out, check, &check->groups[i]->first);
        fputc('\n', out);
    }
    if (check->group_count && check->options->keep_going)
        print_groups(out, check);
    if (verdict != CHECK_UNUSABLE)
        report_summary(out, check, verdict);
}
