/* Explaining leaves no mark on the machine, and a preview is what the step then does. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <fenv.h>
#include <locale.h>

#include "halfstep/debug.h"
#include "halfstep/explain.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

enum { CODE = 0x40000000, DATA = 0x40010000, DEVICE = 0x20000000, DATA_BYTES = 256, ROUNDS = 6000 };

typedef struct State {
    uint64_t steps, registers[HALFSTEP_FPSCR + 1];
    uint8_t vectors[32][16], data[DATA_BYTES];
} State;

static State state_of(HalfstepMachine *machine)
{
    State state = {.steps = halfstep_step_count(machine)};
    for (int id = 0; id <= HALFSTEP_FPSCR; id++)
        state.registers[id] = halfstep_get(machine, id);
    for (int i = 0; i < 32; i++)
        halfstep_read_register(machine, (HalfstepRegister){HALFSTEP_V0 + i, 0, 16}, state.vectors[i]);
    assert_true(halfstep_read_memory(machine, DATA, state.data, sizeof state.data));
    return state;
}

static HalfstepMachine *machine_with(uint32_t opcode)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    assert_non_null(machine);
    halfstep_reset(machine, HALFSTEP_A64, CODE);
    assert_true(halfstep_write_memory(machine, CODE, &opcode, sizeof opcode));
    return machine;
}

static void assert_explains(HalfstepMachine *machine, const char *words)
{
    State before = state_of(machine);
    char *text = halfstep_explain(machine);
    assert_non_null(text);
    if (!strstr(text, words) || strchr(text, '\t') || strstr(text, " \n"))
        fail_msg("wanted '%s', and no stray blanks, in:\n%s", words, text);
    free(text);
    State after = state_of(machine);
    assert_memory_equal(&before, &after, sizeof before);
}

static uint32_t random_word(unsigned short seed[3])
{
    return (uint32_t)jrand48(seed);
}

/* Half of the words are pushed into the SIMD and floating-point spaces, where there is most to explain. */
static HalfstepInstruction random_instruction(HalfstepIsa isa, unsigned short seed[3])
{
    static const uint32_t spaces[][4][2] = {
        [HALFSTEP_A64] = {{0x8e000000, 0x0e000000}, {0xbe000000, 0x0c000000}},
        [HALFSTEP_A32] = {{0xfe000000, 0xf2000000}, {0x0e000c00, 0x0e000800}},
        [HALFSTEP_T32] = {{0xec000000, 0xec000000}, {0xff100000, 0xf9000000}, {0xffff0000, 0}},
    };
    HalfstepInstruction insn = {.isa = isa, .address = CODE};
    const uint32_t *space = spaces[isa][random_word(seed) % 4];
    while (!insn.is_defined || (isa == HALFSTEP_T32 && (insn.size == 4) != (insn.opcode > UINT16_MAX))) {
        insn.opcode = (random_word(seed) & ~space[0]) | space[1];
        halfstep_disassemble(&insn, true);
    }
    return insn;
}

static void set_up(HalfstepMachine *machine, const HalfstepInstruction *insn, unsigned short seed[3])
{
    static const uint16_t corners[] = {0,      0,      1,      0x8000, 0x3c00, 0x7c00,
                                       0x7c01, 0x7e00, 0x7f80, 0x7ff0, 0xfbff};
    halfstep_reset(machine, insn->isa, CODE);
    uint32_t stored =
        insn->isa == HALFSTEP_T32 && insn->size == 4 ? insn->opcode >> 16 | insn->opcode << 16 : insn->opcode;
    assert_true(halfstep_write_memory(machine, CODE, &stored, insn->size));
    for (int id = 0; id <= HALFSTEP_SP; id++)
        halfstep_set(machine, id, DATA + DATA_BYTES / 2);
    halfstep_set(machine, insn->isa == HALFSTEP_A64 ? HALFSTEP_FPCR : HALFSTEP_FPSCR,
                 random_word(seed) & 0x07c80000);
    for (int i = 0; i < 32; i++) {
        uint16_t lanes[8];
        for (int lane = 0; lane < 8; lane++) {
            uint32_t word = random_word(seed);
            lanes[lane] = word & 1 ? word >> 16 : corners[(word >> 1) % (sizeof corners / sizeof *corners)];
        }
        halfstep_write_register(machine, (HalfstepRegister){HALFSTEP_V0 + i, 0, 16}, lanes);
    }
}

static void assert_preview_comes_true(HalfstepMachine *machine)
{
    const HalfstepStep *preview = halfstep_preview(machine), *step = halfstep_last_step(machine);
    assert_non_null(preview);
    halfstep_step(machine);
    assert_int_equal(preview->opcode, step->opcode);
    assert_int_equal(preview->fp_raised, step->fp_raised);
    assert_int_equal(preview->general_written, step->general_written);
    assert_memory_equal(preview->vector_written, step->vector_written, sizeof step->vector_written);
    assert_int_equal(preview->access_count, step->access_count);
    for (unsigned i = 0; i < step->access_count; i++) {
        assert_int_equal(preview->accesses[i].address, step->accesses[i].address);
        assert_int_equal(preview->accesses[i].value, step->accesses[i].value);
    }
}

TEST(random_instructions_are_explained_without_effect)
{
    unsigned short seed[3] = {1, 2, 3};
    HalfstepMachine *machine = machine_with(0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        HalfstepInstruction insn = random_instruction(round % 3, seed);
        set_up(machine, &insn, seed);
        assert_explains(machine, insn.text);
        assert_preview_comes_true(machine);
    }
    halfstep_destroy(machine);
}

static bool count_read(void *count, uint64_t offset, unsigned size, uint64_t *value)
{
    *value = offset + size;
    return ++*(int *)count;
}

static bool count_write(void *count, uint64_t offset, unsigned size, uint64_t value)
{
    return count_read(count, offset, size, &value);
}

TEST(devices_are_not_touched)
{
    static const struct {
        uint32_t opcode;
        const char *words;
    } cases[] = {{0xb9400020 /* ldr w0, [x1] */, "not read here"},
                 {0xb9000020 /* str w0, [x1] */, "to a device"}};
    for (size_t i = 0; i < 2; i++) {
        int count = 0;
        HalfstepMachine *machine = machine_with(cases[i].opcode);
        assert_true(
            halfstep_add_device(machine, DEVICE, 4096, &(HalfstepDevice){&count, count_read, count_write}));
        halfstep_set(machine, 1, DEVICE);
        assert_explains(machine, cases[i].words);
        assert_int_equal(count, 0);
        halfstep_step(machine);
        assert_int_equal(count, 1);
        halfstep_destroy(machine);
    }
}

static bool count_output(void *count, const void *bytes, size_t size)
{
    *(size_t *)count += size;
    return bytes != NULL;
}

TEST(the_host_is_not_called)
{
    enum { SYS_WRITEC = 3 };
    size_t count = 0;
    HalfstepMachine *machine = machine_with(0xd45e0000 /* hlt #0xf000 */);
    halfstep_set_console(machine, &(HalfstepConsole){.context = &count, .write = count_output});
    halfstep_set(machine, 0, SYS_WRITEC);
    halfstep_set(machine, 1, DATA);
    assert_explains(machine, "semihosting operation 0x03");
    assert_int_equal(count, 0);
    halfstep_step(machine);
    assert_int_equal(count, 1);
    halfstep_destroy(machine);
}

TEST(powering_off_is_only_foretold)
{
    HalfstepMachine *machine = machine_with(0xd4000002 /* hvc #0 */);
    halfstep_set(machine, 0, 0x84000008 /* SYSTEM_OFF */);
    assert_explains(machine, "ends the run");
    assert_explains(machine, "ends the run");
    assert_int_equal(halfstep_step(machine), HALFSTEP_EXITED);
    assert_null(halfstep_explain(machine));
    assert_string_equal(halfstep_error(machine), "the program has exited");
    halfstep_destroy(machine);
}

TEST(history_and_the_last_step_are_kept)
{
    HalfstepMachine *machine = machine_with(0x91000400 /* add x0, x0, #1 */);
    uint32_t store = 0xb9000020; /* str w0, [x1] */
    assert_true(halfstep_write_memory(machine, CODE + 4, &store, sizeof store));
    halfstep_set(machine, 1, DATA);
    assert_true(halfstep_record_history(machine, 16 << 20));
    halfstep_step(machine);
    assert_explains(machine, "[0x40010000]  0x00000001");
    assert_int_equal(halfstep_last_step(machine)->address, CODE);
    assert_true(halfstep_seek(machine, 0));
    assert_int_equal(halfstep_get(machine, 0), 0);
    halfstep_destroy(machine);
}

TEST(the_hosts_rounding_mode_is_kept)
{
    HalfstepMachine *machine = machine_with(0x1e2e3000 /* fmov s0, #1.0625 */);
    fesetround(FE_UPWARD);
    assert_explains(machine, "0x3f880000  1.0625");
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    halfstep_destroy(machine);
}

TEST(the_hosts_decimal_comma_is_not_used)
{
    char folder[] = "/tmp/halfstep-XXXXXX", command[256];
    assert_non_null(mkdtemp(folder));
    snprintf(
        command, sizeof command,
        "printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \"\"\\ngrouping -1\\nEND LC_NUMERIC\\n' |"
        "localedef --quiet -c %s/comma 2>/dev/null",
        folder);
    bool has_comma =
        system(command) != -1 && setenv("LOCPATH", folder, 1) == 0 && setlocale(LC_NUMERIC, "comma");
    snprintf(command, sizeof command, "rm -r %s", folder);
    assert_int_equal(system(command), 0);
    if (!has_comma)
        skip();
    HalfstepMachine *machine = machine_with(0x1e220020 /* scvtf s0, w1 */);
    halfstep_set(machine, 1, (1 << 25) + 1);
    assert_explains(machine, "by 0.25 ulp");
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    halfstep_destroy(machine);
}

TEST(a_fault_with_no_handler_is_foretold)
{
    HalfstepMachine *machine = machine_with(0xb9400020 /* ldr w0, [x1] */);
    halfstep_set(machine, 1, DEVICE);
    assert_explains(machine, "no exception handler is installed");
    halfstep_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_instructions_are_explained_without_effect),
        cmocka_unit_test(devices_are_not_touched),
        cmocka_unit_test(the_host_is_not_called),
        cmocka_unit_test(powering_off_is_only_foretold),
        cmocka_unit_test(history_and_the_last_step_are_kept),
        cmocka_unit_test(the_hosts_rounding_mode_is_kept),
        cmocka_unit_test(the_hosts_decimal_comma_is_not_used),
        cmocka_unit_test(a_fault_with_no_handler_is_foretold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
