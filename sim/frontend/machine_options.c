#include "sim/frontend/machine_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halfstep/symbols.h"
#include "sim/frontend/option_values.h"
#include "sim/frontend/pstate.h"
#include "sim/frontend/streams.h"

/* Reports the machine's error unless `succeeded`. */
static bool checked(HalfstepMachine *machine, const char *option, bool succeeded)
{
    if (!succeeded)
        report_error("%s%s%s", option, *option ? ": " : "", halfstep_error(machine));
    return succeeded;
}

/* Copies what precedes the last `separator` to `head` and returns what follows, or null if either is missing.
 */
static const char *split(const char *text, char separator, char head[PATH_MAX])
{
    const char *mark = strrchr(text, separator);
    if (!mark || mark == text || !mark[1])
        return NULL;
    snprintf(head, PATH_MAX, "%.*s", (int)(mark - text), text);
    return mark + 1;
}

static bool add_ram(HalfstepMachine *machine, const char *text)
{
    char head[PATH_MAX];
    const char *tail = split(text, ':', head);
    uint64_t base, size;
    if (!tail) {
        report_error("--ram: '%s' is not BASE:SIZE, such as 0x80000000:64M", text);
        return false;
    }
    if (!parse_option_number("--ram", head, &base) || !parse_option_number("--ram", tail, &size))
        return false;
    if (size == 0) {
        report_error("--ram: the size in '%s' is zero", text);
        return false;
    }
    return checked(machine, "--ram", halfstep_add_ram(machine, base, size));
}

static bool load_image(HalfstepMachine *machine, const char *text, uint64_t *address)
{
    char path[PATH_MAX];
    const char *tail = split(text, '@', path);
    if (!tail) {
        report_error("--load: '%s' is not FILE@ADDR, such as image.bin@0x40000000", text);
        return false;
    }
    return parse_option_number("--load", tail, address) &&
           checked(machine, "", halfstep_load_image(machine, path, *address));
}

/* A symbol also says which instruction set it is in. */
static bool parse_entry(const MachineOptions *options, uint64_t *entry, HalfstepIsa *isa)
{
    if (!options->program || isdigit((unsigned char)options->entry[0]))
        return parse_option_number("--entry", options->entry, entry);
    HalfstepSymbols *symbols = halfstep_symbols_open(options->program);
    HalfstepSymbol symbol;
    bool found = halfstep_symbol_named(symbols, options->entry, &symbol);
    if (found) {
        *entry = symbol.address;
        halfstep_code_at(symbols, *entry, isa);
    } else {
        report_error("--entry: %s has no symbol '%s'", options->program, options->entry);
    }
    halfstep_symbols_close(symbols);
    return found;
}

static bool choose_start(HalfstepMachine *machine, const MachineOptions *options, uint64_t first_image)
{
    if (options->program && !options->entry && !options->isa)
        return true;
    HalfstepIsa loaded = halfstep_isa(machine), isa = loaded;
    uint64_t entry = options->program ? halfstep_get(machine, HALFSTEP_PC) : first_image;
    if ((options->entry && !parse_entry(options, &entry, &isa)) ||
        (options->isa && !parse_isa_option(options->isa, &isa)))
        return false;
    if (options->program && (isa == HALFSTEP_A64) != (loaded == HALFSTEP_A64)) {
        report_error("--isa %s: %s is an %s program", options->isa, options->program,
                     loaded == HALFSTEP_A64 ? "AArch64" : "AArch32");
        return false;
    }
    if (isa != HALFSTEP_A64 && entry & 1) {
        isa = HALFSTEP_T32;
        entry--;
    }
    if (entry % (isa == HALFSTEP_T32 ? 2 : 4) || (isa != HALFSTEP_A64 && entry > UINT32_MAX)) {
        report_error("cannot start at 0x%" PRIx64 ": %s", entry,
                     entry % 4 ? "it is not aligned to an instruction" : "AArch32 addresses have 32 bits");
        return false;
    }
    if (!options->program) {
        halfstep_reset(machine, isa, entry);
        return true;
    }
    /* Another reset would undo what the loader has set up for the program. */
    if (isa != loaded)
        halfstep_set(machine, HALFSTEP_PSTATE, halfstep_get(machine, HALFSTEP_PSTATE) ^ PSTATE_T);
    return checked(machine, "--entry", halfstep_set(machine, HALFSTEP_PC, entry));
}

static bool pass_arguments(HalfstepMachine *machine, const MachineOptions *options)
{
    const char **words = calloc(options->argument_count + 1, sizeof *words);
    if (!words) {
        report_error("out of memory");
        return false;
    }
    words[0] = options->program ? options->program : options->images[0];
    for (int i = 0; i < options->argument_count; i++)
        words[i + 1] = options->arguments[i];
    bool passed = halfstep_set_arguments(machine, options->argument_count + 1, words);
    free(words);
    return checked(machine, "", passed);
}

static bool configure(HalfstepMachine *machine, const MachineOptions *options)
{
    use_standard_streams(machine);
    halfstep_set_reset(machine, options->reset);
    halfstep_set_strict(machine, options->strict);
    if (options->cpu && !checked(machine, "--cpu", halfstep_set_cpu(machine, options->cpu)))
        return false;
    if (!checked(machine, "--fs-root",
                 halfstep_set_fs_root(machine, options->fs_root ? options->fs_root : ".")))
        return false;
    for (unsigned i = 0; i < options->ram_count; i++)
        if (!add_ram(machine, options->ram[i]))
            return false;
    return pass_arguments(machine, options);
}

static bool load(HalfstepMachine *machine, const MachineOptions *options)
{
    if (options->program && !checked(machine, "", halfstep_load_elf(machine, options->program)))
        return false;
    uint64_t addresses[MAX_OPTION_REPEATS] = {0};
    for (unsigned i = 0; i < options->image_count; i++)
        if (!load_image(machine, options->images[i], &addresses[i]))
            return false;
    return choose_start(machine, options, addresses[0]);
}

HalfstepMachine *create_machine(const MachineOptions *options)
{
    if (!options->program && !options->image_count) {
        report_error("no program: name an ELF file, or a raw image with --load FILE@ADDR");
        return NULL;
    }
    char error[256];
    HalfstepMachine *machine = halfstep_create_virt(&options->board, error, sizeof error);
    if (!machine) {
        report_error("%s", error);
        return NULL;
    }
    if (configure(machine, options) && load(machine, options))
        return machine;
    halfstep_destroy(machine);
    return NULL;
}
