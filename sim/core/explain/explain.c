/* halfstep_explain(): rehearses the instruction at the PC, and tells what happened. */
#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>

#include "sim/core/explain/explanation.h"

static void explain_skip(const Report *report)
{
    explain_reads(report, false);
    fprintf(report->out, "skipped\tits condition fails, so %s\n",
            report->assembly.has_target ? "it does not branch" : "it does nothing");
}

/* True if it is one of the calls that a rehearsal leaves out. */
static bool explain_call(const Report *report, const Rehearsal *rehearsal)
{
    uint64_t number = report->before->cpu.regs.x[0];
    if (report->step->semihosting)
        fprintf(report->out, "calls\tthe host, for semihosting operation 0x%02" PRIx64 "\n", number);
    else if (rehearsal->stop == HALFSTEP_EXITED)
        fprintf(report->out, "calls\tthe firmware, whose PSCI function 0x%08" PRIx64 " ends the run\n",
                number);
    else if (rehearsal->waited && !report->step->branched)
        fputs("waits\tfor an interrupt\n", report->out);
    else
        return false;
    return true;
}

static void explain_execution(const Report *report)
{
    const Transcript *transcript = report->transcript;
    if (transcript->count) {
        explain_fp_mode(report);
        fputc('\n', report->out);
        if (transcript->calculations[0].call.operation == FP_OP_EXTREMUM)
            explain_fp_extrema(report);
        else
            explain_arithmetic(report);
        fputc('\n', report->out);
    } else if (explain_integer_extrema(report) || explain_structures(report)) {
        fputc('\n', report->out);
    } else {
        explain_reads(report, true);
        explain_accesses(report);
    }
    explain_writes(report);
}

static void explain_step(const Report *report, const Rehearsal *rehearsal)
{
    const HalfstepStep *step = report->step;
    FILE *out = report->out;
    if (step->size)
        fprintf(out, "%s\n", report->assembly.text);
    long start = ftell(out);
    if (rehearsal->stop == HALFSTEP_STUCK) {
        explain_reads(report, false);
        fprintf(out, "stops\t%s\n", halfstep_error(report->after));
    } else if (step->exception) {
        explain_reads(report, false);
        fprintf(out, "takes\tthe %s exception: %s\n", step->exception, report->after->cpu.sys.latest.cause);
        explain_writes(report);
    } else if (step->skipped) {
        explain_skip(report);
    } else if (!explain_call(report, rehearsal)) {
        explain_execution(report);
    }
    if (ftell(out) == start)
        fputs("changes no register and no memory\n", out);
    if (report->assembly.is_unpredictable && !step->exception && rehearsal->stop == HALFSTEP_LIMIT)
        fprintf(out, "beware\tUNPREDICTABLE on hardware: %s\n",
                describe_unpredictable(report->insn.unpredictable));
}

static void identify_instruction(Report *report)
{
    const HalfstepStep *step = report->step;
    uint8_t it_state = report->before->cpu.regs.it_state;
    report->insn.entry = -1;
    if (!step->size)
        return;
    decode(&report->insn, (Isa)step->isa, step->address, step->opcode, it_state);
    report->assembly = (HalfstepInstruction){
        .isa = step->isa, .address = step->address, .opcode = step->opcode, .it_state = it_state};
    halfstep_disassemble(&report->assembly, true);
    report->operand_count = vector_operands(&report->assembly, report->operands);
    /* Shown as an IEEE half, a large result would look like a NaN. */
    const Calculation *first = report->transcript->calculations;
    if (report->transcript->count && is_alternative_half(first, first->call.result_format))
        report->operands[0].type.kind = VALUE_UNSIGNED;
}

static char *explain(HalfstepMachine *machine)
{
    Rehearsal *rehearsal = rehearse(machine);
    char *cells = NULL, *text = NULL;
    size_t size;
    FILE *out = rehearsal ? open_memstream(&cells, &size) : NULL;
    if (out) {
        HalfstepMachine *after = &rehearsal->understudy;
        Report report = {out, machine, after, &after->last_step, .transcript = after->transcript};
        identify_instruction(&report);
        explain_step(&report, rehearsal);
        text = fclose(out) == 0 ? align_columns(cells) : NULL;
        free(cells);
    }
    if (rehearsal && !text)
        machine_fail(machine, "the host is out of memory");
    return text;
}

/* Neither the caller's rounding mode nor its decimal comma may show in the text. */
char *halfstep_explain(HalfstepMachine *machine)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        machine_fail(machine, "the host is out of memory");
        return NULL;
    }
    locale_t host_locale = uselocale(plain);
    fenv_t host_mode;
    fegetenv(&host_mode);
    fesetenv(FE_DFL_ENV);
    char *text = explain(machine);
    fesetenv(&host_mode);
    uselocale(host_locale);
    freelocale(plain);
    return text;
}
