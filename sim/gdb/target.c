#include "sim/gdb/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Describer {
    Target *target;
    HalfstepMachine *machine;
    FILE *xml;
} Describer;

/* One way to look at a register's bits: a member of a union, and the type of its elements. */
typedef struct View {
    const char *name, *type;
    unsigned bytes;
} View;

typedef struct Flag {
    const char *name;
    unsigned first, last;
} Flag;

/* Each list ends with an entry that has no name. */
static const View aarch32_views[] = {
    {"f16", "ieee_half", 2}, {"f32", "ieee_single", 4}, {"f64", "ieee_double", 8}, {"u8", "uint8", 1},
    {"u16", "uint16", 2},    {"u32", "uint32", 4},      {"u64", "uint64", 8},      {0},
};
static const View single_views[] = {
    {"f16", "ieee_half", 4}, {"f32", "ieee_single", 4}, {"u16", "uint16", 2}, {"u32", "uint32", 4}, {0}};

/* These are GDB's own names for AArch64, as in $v0.h.f[3]. */
static const struct {
    const char *name;
    View views[5];
} aarch64_sizes[] = {
    {"d", {{"f", "ieee_double", 8}, {"u", "uint64", 8}, {"s", "int64", 8}}},
    {"s", {{"f", "ieee_single", 4}, {"u", "uint32", 4}, {"s", "int32", 4}}},
    {"h", {{"f", "ieee_half", 2}, {"bf", "bfloat16", 2}, {"u", "uint16", 2}, {"s", "int16", 2}}},
    {"b", {{"u", "uint8", 1}, {"s", "int8", 1}}},
    {"q", {{"u", "uint128", 16}, {"s", "int128", 16}}},
};

static const Flag pstate_flags[] = {
    {"SP", 0, 0},   {"EL", 2, 3},    {"nRW", 4, 4},   {"F", 6, 6},
    {"I", 7, 7},    {"A", 8, 8},     {"D", 9, 9},     {"SSBS", 12, 12},
    {"IL", 20, 20}, {"PAN", 22, 22}, {"UAO", 23, 23}, {"V", 28, 28},
    {"C", 29, 29},  {"Z", 30, 30},   {"N", 31, 31},   {0},
};
static const Flag fp_status_flags[] = {
    {"IOC", 0, 0}, {"DZC", 1, 1}, {"OFC", 2, 2},  {"UFC", 3, 3},
    {"IXC", 4, 4}, {"IDC", 7, 7}, {"QC", 27, 27}, {0},
};
static const Flag fp_control_flags[] = {
    {"FZ16", 19, 19}, {"RMode", 22, 23}, {"FZ", 24, 24}, {"DN", 25, 25}, {"AHP", 26, 26}, {0},
};
static const Flag fp_comparison_flags[] = {{"V", 28, 28}, {"C", 29, 29}, {"Z", 30, 30}, {"N", 31, 31}, {0}};

static void add_union(const Describer *d, const char *id, unsigned bytes, const View *views)
{
    for (const View *view = views; view->name; view++)
        if (view->bytes < bytes)
            fprintf(d->xml, "<vector id='%s_%s' type='%s' count='%u'/>\n", id, view->name, view->type,
                    bytes / view->bytes);
    fprintf(d->xml, "<union id='%s'>\n", id);
    for (const View *view = views; view->name; view++) {
        if (view->bytes < bytes)
            fprintf(d->xml, "<field name='%s' type='%s_%s'/>\n", view->name, id, view->name);
        else
            fprintf(d->xml, "<field name='%s' type='%s'/>\n", view->name, view->type);
    }
    fputs("</union>\n", d->xml);
}

/* `lists` ends with null. */
static void add_flags(const Describer *d, const char *id, const Flag *const *lists)
{
    fprintf(d->xml, "<flags id='%s' size='4'>\n", id);
    for (; *lists; lists++)
        for (const Flag *flag = *lists; flag->name; flag++)
            fprintf(d->xml, "<field name='%s' start='%u' end='%u'/>\n", flag->name, flag->first, flag->last);
    fputs("</flags>\n", d->xml);
}

/* GDB and halfstep call each register by the same name. */
static void add_register(const Describer *d, const char *name, const char *attributes)
{
    HalfstepRegister *reg = &d->target->registers[d->target->count++];
    halfstep_find_register(d->machine, name, reg);
    fprintf(d->xml, "<reg name='%s' bitsize='%u' %s/>\n", name, 8 * reg->size, attributes);
}

static void add_numbered(const Describer *d, char letter, unsigned count, const char *attributes)
{
    for (unsigned i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%c%u", letter, i);
        add_register(d, name, attributes);
    }
}

static void describe_aarch64(const Describer *d)
{
    fputs("<feature name='org.gnu.gdb.aarch64.core'>\n", d->xml);
    add_flags(d, "cpsr_flags", (const Flag *[]){pstate_flags, NULL});
    add_numbered(d, 'x', 31, "");
    add_register(d, "sp", "type='data_ptr'");
    add_register(d, "pc", "type='code_ptr'");
    add_register(d, "cpsr", "type='cpsr_flags'");

    fputs("</feature>\n<feature name='org.gnu.gdb.aarch64.fpu'>\n", d->xml);
    enum { SIZES = sizeof aarch64_sizes / sizeof *aarch64_sizes };
    for (unsigned i = 0; i < SIZES; i++)
        add_union(d, aarch64_sizes[i].name, 16, aarch64_sizes[i].views);
    fputs("<union id='aarch64v'>\n", d->xml);
    for (unsigned i = 0; i < SIZES; i++)
        fprintf(d->xml, "<field name='%s' type='%s'/>\n", aarch64_sizes[i].name, aarch64_sizes[i].name);
    fputs("</union>\n", d->xml);
    add_flags(d, "fpsr_flags", (const Flag *[]){fp_status_flags, NULL});
    add_flags(d, "fpcr_flags", (const Flag *[]){fp_control_flags, NULL});
    add_numbered(d, 'v', 32, "type='aarch64v'");
    add_register(d, "fpsr", "type='fpsr_flags' group='float'");
    add_register(d, "fpcr", "type='fpcr_flags' group='float'");
    d->target->general_count = d->target->count;
    fputs("</feature>\n", d->xml);
}

/* Left to itself, GDB derives the S and Q registers from the D registers, with types that know no halves. */
static void describe_aarch32(const Describer *d)
{
    fputs("<feature name='org.gnu.gdb.arm.core'>\n", d->xml);
    add_numbered(d, 'r', 13, "type='uint32'");
    add_register(d, "sp", "type='data_ptr'");
    add_register(d, "lr", "");
    add_register(d, "pc", "type='code_ptr'");
    add_register(d, "cpsr", "");

    fputs("</feature>\n<feature name='org.gnu.gdb.arm.vfp'>\n", d->xml);
    add_union(d, "neon_d", 8, aarch32_views);
    add_union(d, "neon_s", 4, single_views);
    add_flags(d, "fpscr_flags",
              (const Flag *[]){fp_status_flags, fp_control_flags, fp_comparison_flags, NULL});
    add_numbered(d, 'd', 32, "type='neon_d' group='float'");
    add_register(d, "fpscr", "type='fpscr_flags' group='float'");
    d->target->general_count = d->target->count;
    add_numbered(d, 's', 32, "type='neon_s' group='float'");

    fputs("</feature>\n<feature name='org.gnu.gdb.arm.neon'>\n", d->xml);
    add_union(d, "neon_q", 16, aarch32_views);
    add_numbered(d, 'q', 16, "type='neon_q' group='vector'");
    fputs("</feature>\n", d->xml);
}

/* GDB's plain `info registers` lists every integer register, whatever its group, so it gets only these. */
static bool is_everyday_register(const char *name)
{
    static const char *const prefixes[] = {
        "sp_",   "lr_", "spsr_", "elr_",  "esr_",  "far_", "dfsr", "dfar", "ifsr", "ifar",  "vbar",
        "sctlr", "scr", "hcr",   "cpacr", "fpexc", "ttb",  "tcr_", "mair", "dacr", "tpidr", NULL,
    };
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (strncmp(name, *prefix, strlen(*prefix)) == 0)
            return true;
    return false;
}

/* They stay out of what GDB saves and restores around a call to a function of the guest's. */
static void describe_system_registers(const Describer *d)
{
    fputs("<feature name='halfstep.system'>\n", d->xml);
    for (int id = HALFSTEP_SYSTEM; id < halfstep_register_limit(); id++) {
        const char *name = halfstep_register_name(d->machine, id);
        HalfstepRegister reg;
        if (name && is_everyday_register(name) && halfstep_find_register(d->machine, name, &reg) &&
            reg.id == id)
            add_register(d, name, "group='system' save-restore='no'");
    }
    fputs("</feature>\n", d->xml);
}

bool target_describe(Target *target, HalfstepMachine *machine)
{
    /* The ids below the system registers outnumber all that GDB has besides them. */
    *target = (Target){.registers = calloc(halfstep_register_limit(), sizeof(HalfstepRegister))};
    Describer d = {target, machine,
                   target->registers ? open_memstream(&target->xml, &target->xml_length) : NULL};
    if (!d.xml)
        return false;
    bool is_64 = halfstep_isa(machine) == HALFSTEP_A64;
    fprintf(d.xml,
            "<?xml version='1.0'?>\n<!DOCTYPE target SYSTEM 'gdb-target.dtd'>\n<target>\n"
            "<architecture>%s</architecture>\n<osabi>none</osabi>\n",
            is_64 ? "aarch64" : "arm");
    (is_64 ? describe_aarch64 : describe_aarch32)(&d);
    describe_system_registers(&d);
    fputs("</target>\n", d.xml);
    return fclose(d.xml) == 0;
}

void target_free(Target *target)
{
    free(target->xml);
    free(target->registers);
}
