/* The registers that an instruction reads and writes, with vectors in its own arrangement. */
#include <inttypes.h>
#include <string.h>

#include "sim/core/explain/explanation.h"

typedef struct Listing {
    const Report *report;
    HalfstepMachine *machine;
    const char *title; /* goes in the first row only */
} Listing;

static FILE *start_entry(Listing *listing, const char *name)
{
    fprintf(listing->report->out, "%s\t%s\t", listing->title, name);
    listing->title = "";
    return listing->report->out;
}

static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if (strchr(",]", at[strlen(name)]))
            return true;
    return false;
}

static void list_general(Listing *listing, uint32_t ids)
{
    for (; ids; ids &= ids - 1) {
        int id = (int)lowest_bit(ids);
        const char *whole = halfstep_register_name(listing->machine, id);
        if (!whole)
            continue;
        char narrow[8], text[VALUE_TEXT_SIZE];
        snprintf(narrow, sizeof narrow, "w%d", id);
        const char *assembly = listing->report->assembly.text;
        bool is_narrow = mentions(assembly, narrow) && !mentions(assembly, whole);
        ValueType type = {VALUE_SIGNED, is_narrow || halfstep_isa(listing->machine) != HALFSTEP_A64 ? 4 : 8};
        uint64_t value = halfstep_get(listing->machine, id);
        FILE *out = start_entry(listing, is_narrow ? narrow : whole);
        print_bits(out, value, type.size);
        fprintf(out, "  %s\n", value_format(type, value, text));
    }
}

/* Wide enough for this lane of every operand with lanes of that size, so that they line up. */
static int lane_width(const Report *report, unsigned size, unsigned lane)
{
    size_t width = 2 + 2 * size;
    char text[VALUE_TEXT_SIZE];
    for (unsigned i = 0; i < 2 * report->operand_count; i++) {
        const VectorOperand *operand = &report->operands[i / 2];
        if (operand->type.size != size || lane >= operand_lane_count(operand))
            continue;
        uint64_t bits = operand_lane(i % 2 ? report->after : report->before, operand, lane);
        size_t length = strlen(value_format(operand->type, bits, text));
        width = length > width ? length : width;
    }
    return (int)width;
}

static void list_vector(Listing *listing, const VectorOperand *operand)
{
    FILE *out = start_entry(listing, operand->name);
    unsigned count = operand_lane_count(operand), size = operand->type.size;
    char text[VALUE_TEXT_SIZE];
    if (count == 1) {
        uint64_t bits = operand_lane(listing->machine, operand, 0);
        print_bits(out, bits, size);
        fprintf(out, "  %s\n", value_describe(operand->type, bits, text));
        return;
    }
    for (unsigned i = 0; i < 2 * count; i++) {
        unsigned lane = i % count;
        uint64_t bits = operand_lane(listing->machine, operand, lane);
        if (i < count)
            snprintf(text, sizeof text, "0x%0*" PRIx64, 2 * (int)size, bits);
        else
            value_format(operand->type, bits, text);
        fprintf(out, "%s%*s",
                i == count ? "\n\t\t"
                : lane     ? " "
                           : "",
                lane_width(listing->report, size, lane), text);
    }
    fputc('\n', out);
}

static uint128 words_of(const VectorOperand *operand)
{
    return (uint128)ones((operand->size + 3) / 4) << operand->first / 4;
}

static uint128 joined(const uint64_t mask[2])
{
    return (uint128)mask[1] << 64 | mask[0];
}

static void list_condition_flags(Listing *listing, const char *name, unsigned nzcv)
{
    fprintf(start_entry(listing, name), "N=%u Z=%u C=%u V=%u\n", nzcv >> 3 & 1, nzcv >> 2 & 1, nzcv >> 1 & 1,
            nzcv & 1);
}

static bool overlaps_later_operand(const Report *report)
{
    for (unsigned i = 1; i < report->operand_count; i++)
        if (words_of(&report->operands[0]) & words_of(&report->operands[i]))
            return true;
    return false;
}

static bool reads_flags(const Report *report)
{
    const HalfstepStep *step = report->step;
    if (report->insn.entry < 0)
        return false;
    const char *name = report->insn.operation->name;
    return report->insn.cond < COND_AL || (step->skipped && !step->general_read) ||
           strstr(name, "condition") || strstr(name, "carry") || is_operation(report, "fp_select");
}

void explain_reads(const Report *report, bool with_vectors)
{
    Listing listing = {report, report->before, "reads"};
    if (reads_flags(report))
        list_condition_flags(&listing, "flags", pack_flags(report->before->cpu.regs.flags));
    list_general(&listing, report->step->general_read);
    uint128 unlisted = with_vectors ? joined(report->step->vector_read) : 0;
    /* A register that is both source and destination is shown as the source. */
    for (unsigned i = overlaps_later_operand(report); i < report->operand_count; i++) {
        const VectorOperand *operand = &report->operands[i];
        if (unlisted & words_of(operand))
            list_vector(&listing, operand);
        unlisted &= operand->is_element ? unlisted : ~words_of(operand);
    }
}

static void list_whole(Listing *listing, int id)
{
    const char *name = halfstep_register_name(listing->machine, id);
    if (name)
        fprintf(start_entry(listing, name), "0x%08" PRIx64 "\n", halfstep_get(listing->machine, id));
}

static void list_fp_status(Listing *listing)
{
    const Report *report = listing->report;
    const HalfstepStep *step = report->step;
    const Registers *before = &report->before->cpu.regs, *after = &report->after->cpu.regs;
    bool a64 = after->isa == ISA_A64;
    if (step->wrote_fpcr && a64)
        list_whole(listing, HALFSTEP_FPCR);
    if (!step->wrote_fpsr && (a64 || !step->wrote_fpcr))
        return;
    FILE *out = start_entry(listing, a64 ? "fpsr" : "fpscr");
    print_bits(out, halfstep_get(listing->machine, a64 ? HALFSTEP_FPSR : HALFSTEP_FPSCR), 4);
    fputs(step->fp_raised ? "  raises " : after->qc > before->qc ? "  QC: a lane saturated" : "", out);
    print_fp_flags(out, step->fp_raised);
    fputc('\n', out);
    if (!a64 && (after->fp_nzcv != before->fp_nzcv || is_operation(report, "fp_compare_to_flags")))
        list_condition_flags(listing, "", after->fp_nzcv);
}

void explain_writes(const Report *report)
{
    const HalfstepStep *step = report->step;
    Listing listing = {report, report->after, "writes"};
    uint128 unlisted = joined(step->vector_written);
    for (unsigned i = 0; i < report->operand_count; i++) {
        if (unlisted & words_of(&report->operands[i]))
            list_vector(&listing, &report->operands[i]);
        unlisted &= ~words_of(&report->operands[0]) & ~words_of(&report->operands[i]);
        /* A64 clears the rest of the destination, which a source may name. */
        if (report->insn.isa == ISA_A64)
            unlisted &= ~((uint128)0xf << report->operands[i].first / 16 * 4);
    }
    list_general(&listing, step->general_written);
    for (unsigned i = 0; i < step->system_write_count; i++)
        list_whole(&listing, step->system_writes[i]);
    const Cpu *before = &report->before->cpu, *after = &report->after->cpu;
    if (before->sys.pstate != after->sys.pstate || before->regs.q != after->regs.q ||
        before->regs.ge != after->regs.ge ||
        (!step->branched && !before->regs.it_state && after->regs.it_state))
        list_whole(&listing, HALFSTEP_PSTATE);
    else if (step->wrote_pstate && !step->exception)
        list_condition_flags(&listing, "flags", pack_flags(after->regs.flags));
    list_fp_status(&listing);
    if (step->branched || step->exception)
        list_whole(&listing, HALFSTEP_PC);
}
