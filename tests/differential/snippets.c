/* Runs one of the programs in tests/e2e/system, and lists the instructions that its snippets executed. The
 * outcome of a snippet is printed, so only they are tested; the start-up code and the handlers are not. */
#include <inttypes.h>

#include "halfstep/symbols.h"
#include "tests/differential/cases.h"

enum { MAX_STEPS = 100000000 };

typedef struct SnippetLog {
    uint64_t start, end;
    FILE *list;
} SnippetLog;

static bool print_console(void *context, const void *bytes, size_t size)
{
    (void)context;
    return fwrite(bytes, 1, size, stdout) == size;
}

static bool log_step(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    static const char *const isas[] = {
        [HALFSTEP_A64] = "a64", [HALFSTEP_A32] = "a32", [HALFSTEP_T32] = "t32"};
    const SnippetLog *log = context;
    (void)machine;
    if (step->address >= log->start && step->address < log->end && step->entry >= 0 && !step->skipped)
        fprintf(log->list, "%s %" PRIx32 " %d %s\n", isas[step->isa], step->opcode, step->entry,
                step->exception ? step->exception : "none");
    return true;
}

static uint64_t address_of(HalfstepSymbols *symbols, const char *name)
{
    HalfstepSymbol symbol;
    if (!halfstep_symbol_named(symbols, name, &symbol))
        die("the program has no symbol %s", name);
    return symbol.address;
}

int run_snippets(const char *program, HalfstepReset reset, FILE *list)
{
    HalfstepSymbols *symbols = halfstep_symbols_open(program);
    SnippetLog log = {address_of(symbols, "snippets_start"), address_of(symbols, "snippets_end"), list};
    halfstep_symbols_close(symbols);

    HalfstepMachine *machine = create_machine(HALFSTEP_BOARD_VIRT, HALFSTEP_A64);
    halfstep_set_reset(machine, reset);
    halfstep_set_console(machine, &(HalfstepConsole){.write = print_console});
    halfstep_set_observer(machine, log_step, &log);
    if (!halfstep_load_elf(machine, program) || halfstep_run(machine, MAX_STEPS) != HALFSTEP_EXITED)
        die("%s did not run to its end: %s", program, halfstep_error(machine));
    int status = halfstep_exit_status(machine);
    halfstep_destroy(machine);
    return status;
}
