/* Memory: a list of accesses or, for structures, a map of elements to lanes. */
#include <inttypes.h>

#include "sim/core/explain/explanation.h"

enum { MAX_ELEMENTS_IN_ROW = 4 };

static void print_access_value(FILE *out, const HalfstepAccess *access)
{
    if (access->is_device && !access->is_write)
        fputs("(device)", out);
    else
        print_bits(out, access->value, access->size);
}

static unsigned register_size(const Explanation *explanation)
{
    return explanation->insn.isa == ISA_A64 ? 16 : 8;
}

/* A row is one structure, unless structures have a single member. */
static unsigned elements_in_row(const Explanation *explanation)
{
    const HalfstepStep *step = explanation->step;
    unsigned size = register_size(explanation), count = 1;
    while (count < step->access_count && count < MAX_ELEMENTS_IN_ROW &&
           step->accesses[count].vector_byte / size != step->accesses[0].vector_byte / size)
        count++;
    return count > 1 ? count : MAX_ELEMENTS_IN_ROW;
}

bool explain_structures(const Explanation *explanation)
{
    const HalfstepStep *step = explanation->step;
    const HalfstepAccess *first = step->accesses;
    if (!step->access_count || first->vector_byte < 0)
        return false;
    FILE *out = explanation->out;
    unsigned row = elements_in_row(explanation), size = register_size(explanation);
    fprintf(out, "%s\t%u element%s of %u bits at 0x%" PRIx64 "\n\n", first->is_write ? "stores" : "loads",
            step->access_count, step->access_count == 1 ? "" : "s", 8u * first->size, first->address);
    for (unsigned i = 0; i < step->access_count; i++) {
        const HalfstepAccess *access = &step->accesses[i];
        if (i % row == 0)
            fprintf(out, "0x%" PRIx64 ":", access->address);
        fputc('\t', out);
        print_access_value(out, access);
        fprintf(out, " %s %c%u", access->is_write ? "<-" : "->", size == 16 ? 'v' : 'd',
                access->vector_byte / size);
        if (has_class(explanation, HALFSTEP_CLASS_REPLICATE))
            fputs("[all]", out);
        else
            fprintf(out, "[%u]", access->vector_byte % size / access->size);
        if ((i + 1) % row == 0 || i + 1 == step->access_count)
            fputc('\n', out);
    }
    return true;
}

void explain_accesses(const Explanation *explanation)
{
    const HalfstepStep *step = explanation->step;
    for (unsigned i = 0; i < step->access_count; i++) {
        const HalfstepAccess *access = &step->accesses[i];
        bool continues = i > 0 && access[-1].is_write == access->is_write;
        fprintf(explanation->out, "%s\t[0x%" PRIx64 "]\t",
                continues          ? ""
                : access->is_write ? "stores"
                                   : "loads",
                access->address);
        print_access_value(explanation->out, access);
        if (access->is_device)
            fputs(access->is_write ? "  to a device" : "  not read here, so what follows takes it as 0",
                  explanation->out);
        if (access->physical != access->address)
            fprintf(explanation->out, "  at physical 0x%" PRIx64, access->physical);
        fputc('\n', explanation->out);
    }
}
