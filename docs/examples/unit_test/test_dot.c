/* Calls dot() in an AArch64 ELF file from the host, and checks its result and its exception flags. */
#include <stdio.h>
#include <stdlib.h>

#include <halfstep.h>
#include <halfstep/debug.h>
#include <halfstep/symbols.h>

/* Free RAM on the virt board. */
enum { ARRAY_A = 0x48000000, ARRAY_B = 0x48001000, RETURN_ADDRESS = 0x48002000 };
enum { LINK_REGISTER = HALFSTEP_X0 + 30, STEP_LIMIT = 100000 };
enum { INVALID = 1, OVERFLOW = 4, INEXACT = 16, ROUND_TO_ZERO = 3 << 22, FLUSH_HALF_TO_ZERO = 1 << 19 };

typedef struct Case {
    const char *name;
    uint32_t fpcr;
    uint16_t a[2], b[2], result;
    unsigned flags;
} Case;

static const Case cases[] = {
    {"1 * 3 + 2 * 4 is 11", 0, {0x3c00, 0x4000}, {0x4200, 0x4400}, 0x4980, 0},
    {"a tiny addend breaks a tie", 0, {0x0001, 0x3c02}, {0x3c00, 0x3d00}, 0x3d03, INEXACT},
    {"unless it is flushed", FLUSH_HALF_TO_ZERO, {0x0001, 0x3c02}, {0x3c00, 0x3d00}, 0x3d02, INEXACT},
    {"256 * 256 overflows", 0, {0x5c00}, {0x5c00}, 0x7c00, OVERFLOW | INEXACT},
    {"to 65504 if rounding to zero", ROUND_TO_ZERO, {0x5c00}, {0x5c00}, 0x7bff, OVERFLOW | INEXACT},
    {"infinity * 0 is invalid", 0, {0x7c00}, {0x0000}, 0x7e00, INVALID},
};

static void require(HalfstepMachine *machine, bool done)
{
    if (!done) {
        fprintf(stderr, "%s\n", halfstep_error(machine));
        exit(2);
    }
}

/* Runs a function until it returns, which takes it to the breakpoint. */
static bool call(HalfstepMachine *machine, uint64_t function)
{
    halfstep_set(machine, HALFSTEP_PC, function);
    halfstep_set(machine, LINK_REGISTER, RETURN_ADDRESS);
    HalfstepStop stop = halfstep_run(machine, STEP_LIMIT);
    if (stop != HALFSTEP_BREAKPOINT)
        printf("# it did not return: %s\n", stop == HALFSTEP_LIMIT ? "too slow" : halfstep_error(machine));
    return stop == HALFSTEP_BREAKPOINT;
}

static bool passes(HalfstepMachine *machine, uint64_t dot, const Case *test)
{
    require(machine, halfstep_write_memory(machine, ARRAY_A, test->a, sizeof test->a));
    require(machine, halfstep_write_memory(machine, ARRAY_B, test->b, sizeof test->b));
    halfstep_set(machine, HALFSTEP_X0, ARRAY_A);
    halfstep_set(machine, HALFSTEP_X0 + 1, ARRAY_B);
    halfstep_set(machine, HALFSTEP_X0 + 2, sizeof test->a / sizeof *test->a);
    halfstep_set(machine, HALFSTEP_FPCR, test->fpcr);
    if (!call(machine, dot))
        return false;
    uint16_t result = (uint16_t)halfstep_get(machine, HALFSTEP_V0);
    unsigned flags = (unsigned)halfstep_get(machine, HALFSTEP_FPSR);
    if (result == test->result && flags == test->flags)
        return true;
    printf("# got %04x with flags %02x, not %04x with %02x\n", result, flags, test->result, test->flags);
    return false;
}

int main(int argc, char **argv)
{
    const char *program = argc > 1 ? argv[1] : "dot.elf";
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    if (!machine)
        return 2;
    require(machine, halfstep_load_elf(machine, program));
    require(machine, halfstep_add_breakpoint(machine, RETURN_ADDRESS));

    HalfstepSymbols *symbols = halfstep_symbols_open(program);
    HalfstepSymbol dot;
    if (!halfstep_symbol_named(symbols, "dot", &dot)) {
        fprintf(stderr, "%s has no function called dot\n", program);
        return 2;
    }

    /* Every case starts from the same registers and memory. */
    HalfstepSnapshot *fresh = halfstep_snapshot(machine);
    require(machine, fresh != NULL);
    size_t count = sizeof cases / sizeof *cases, failures = 0;
    printf("1..%zu\n", count);
    for (size_t i = 0; i < count; i++) {
        require(machine, halfstep_restore(machine, fresh));
        bool passed = passes(machine, dot.address, &cases[i]);
        printf("%s %zu - %s\n", passed ? "ok" : "not ok", i + 1, cases[i].name);
        failures += !passed;
    }
    halfstep_snapshot_free(fresh);
    halfstep_symbols_close(symbols);
    halfstep_destroy(machine);
    return failures != 0;
}
