/* The block cache keeps what is still valid, and only that. Work is counted here, never timed. */
#include <string.h>

#include "sim/core/machine.h"
#include "tests/unit/support/library.h"

enum { CALLEE = CODE + 0x1000, OTHER_CALLEE = CODE + 0x2000, TURNS = 1000 };
/* Where the tests that use the MMU map a callee. */
#define WINDOW UINT64_C(0x40200000)
#define RET 0xd65f03c0
#define BRK 0xd4200000

static uint32_t add_to_x0(unsigned amount)
{
    return 0x91000000 | amount << 10;
}

static void put(HalfstepMachine *machine, uint64_t address, uint64_t value)
{
    assert_true(halfstep_write_memory(machine, address, &value, sizeof value));
}

static void put_function(HalfstepMachine *machine, uint64_t address, uint32_t instruction)
{
    put(machine, address, (uint64_t)RET << 32 | instruction);
}

/* Maps RAM's first 2 MiB to itself, and WINDOW to a page that EL0 may read. Returns the root table. */
static uint64_t make_tables(HalfstepMachine *machine, uint64_t root, uint64_t window_page)
{
    put(machine, root + 8, root + 0x1003);
    put(machine, root + 0x1000, CODE | 0x401);
    put(machine, root + 0x1008, root + 0x2003);
    put(machine, root + 0x2000, window_page | 0x4c3);
    return root;
}

static void turn_mmu_on(HalfstepMachine *machine, uint64_t root)
{
    set_register(machine, "ttbr0_el1", root);
    set_register(machine, "tcr_el1", 32);
    set_register(machine, "mair_el1", 0xff);
    set_register(machine, "sctlr_el1", 0xc50839);
}

/* Each program counts x1 down and then stops at a BRK. Returns x0. */
static uint64_t run_turns(HalfstepMachine *machine)
{
    set_register(machine, "x1", TURNS);
    assert_int_equal(halfstep_run(machine, 100 * TURNS), HALFSTEP_STUCK);
    assert_int_equal(machine->cpu.regs.x[1], 0);
    return machine->cpu.regs.x[0];
}

static void rewritten_code_spares_other_pages(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0x11100063, /* 1: add w3, w3, #0x400 */
        0xb9000043, /* str w3, [x2] */
        0x940003fe, /* bl CALLEE */
        0xd63f0040, /* blr x2 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff61, /* b.ne 1b */
        BRK,
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    put_function(machine, CALLEE, 0);
    set_register(machine, "x2", CALLEE);
    set_register(machine, "x3", add_to_x0(0));
    assert_int_equal(run_turns(machine), TURNS * (TURNS + 1));
    assert_in_range(machine->blocks.block_count, TURNS, TURNS + 20);
    assert_int_equal(machine->blocks.page_count, 2);
    halfstep_destroy(machine);
}

static void dropped_blocks_do_not_pile_up(void **state __attribute__((unused)))
{
    enum { LENGTH = 60, REWRITES = 20000 };
    uint32_t code[LENGTH + 1] = {[LENGTH] = BRK};
    for (unsigned i = 0; i < LENGTH; i++)
        code[i] = add_to_x0(1);
    HalfstepMachine *machine = machine_running(code, sizeof code);
    uint64_t flushes = machine->blocks.flushes;
    for (unsigned i = 0; i < REWRITES; i++) {
        assert_true(
            halfstep_write_memory(machine, CODE + 8, &(uint32_t){add_to_x0(i % 2)}, sizeof(uint32_t)));
        assert_true(halfstep_set(machine, HALFSTEP_PC, CODE));
        assert_int_equal(halfstep_run(machine, TURNS), HALFSTEP_STUCK);
    }
    assert_int_equal(machine->cpu.regs.x[0], REWRITES * LENGTH - REWRITES / 2);
    assert_in_range(machine->blocks.flushes - flushes, 1, 10);
    halfstep_destroy(machine);
}

static void each_address_space_keeps_its_blocks(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xd5182003, /* 1: msr ttbr0_el1, x3 */
        0xca040063, /* eor x3, x3, x4 */
        0x9407fffe, /* bl WINDOW */
        0xd63f0040, /* blr x2 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff61, /* b.ne 1b */
        BRK,
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    put_function(machine, CALLEE, add_to_x0(1));
    put_function(machine, OTHER_CALLEE, add_to_x0(100));
    uint64_t first = make_tables(machine, DATA, CALLEE),
             second = make_tables(machine, DATA + 0x4000, OTHER_CALLEE);
    turn_mmu_on(machine, first);
    set_register(machine, "x2", WINDOW);
    set_register(machine, "x3", first);
    set_register(machine, "x4", first ^ second);
    uint64_t flushes = machine->blocks.flushes;
    assert_int_equal(run_turns(machine), TURNS * 101);
    assert_int_equal(machine->blocks.flushes, flushes);
    assert_in_range(machine->blocks.block_count, 1, 20);
    halfstep_destroy(machine);
}

static void routine_system_instructions_stay_in_blocks(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xd53b4223, /* 1: mrs x3, daif */
        0xd51b4223, /* msr daif, x3 */
        0xd518d081, /* msr tpidr_el1, x1 */
        0xd538d084, /* mrs x4, tpidr_el1 */
        0xd50b7e22, /* dc civac, x2 */
        0xf8400845, /* ldtr x5, [x2] */
        0x9b050080, /* madd x0, x4, x5, x0 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff01, /* b.ne 1b */
        0xf8400be5, /* ldtr x5, [sp], which EL0 may not read */
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    put(machine, CALLEE, 2);
    turn_mmu_on(machine, make_tables(machine, DATA, CALLEE));
    set_register(machine, "x2", WINDOW);
    set_register(machine, "sp", DATA);
    assert_int_equal(run_turns(machine), TURNS * (TURNS + 1));
    assert_non_null(strstr(halfstep_error(machine), "only to privileged code"));
    assert_in_range(machine->slow_path_steps, 1, 20);
    halfstep_destroy(machine);
}

static void a_kernel_keeps_its_pages_across_calls_and_from_el0(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xf9400045, /* 1: ldr x5, [x2] */
        0xd4000001, /* svc #0 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffffa1, /* b.ne 1b */
        0xf9400065, /* ldr x5, [x3], which EL0 may not read */
    };
    enum { KERNEL_DATA = DATA + 0x8000, FROM_EL0 = 0x400 };
    static const uint32_t handler[] = {
        0xb4000081, /* cbz x1, 1f */
        0xf9400064, /* ldr x4, [x3] */
        0x8b040000, /* add x0, x0, x4 */
        0xd69f03e0, /* eret */
        0x14000000, /* 1: b . */
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    assert_true(halfstep_write_memory(machine, CALLEE + FROM_EL0, handler, sizeof handler));
    put(machine, KERNEL_DATA, 3);
    turn_mmu_on(machine, make_tables(machine, DATA, OTHER_CALLEE));
    set_register(machine, "vbar_el1", CALLEE);
    set_register(machine, "x2", WINDOW);
    set_register(machine, "x3", KERNEL_DATA);
    assert_true(halfstep_set(machine, HALFSTEP_PSTATE, 0));
    assert_int_equal(run_turns(machine), 3 * TURNS);
    assert_non_null(strstr(halfstep_error(machine), "only to privileged code"));
    assert_in_range(machine->slow_path_steps, 2 * TURNS, 2 * TURNS + 20);
    halfstep_destroy(machine);
}

/* Whether a loop that follows these settings, given as names and values, runs in blocks. */
static bool loop_runs_in_blocks(const char *first, uint64_t first_value, const char *second,
                                uint64_t second_value)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    halfstep_reset(machine, HALFSTEP_A64, CODE);
    put(machine, CODE, 0x54ffffe1f1000421); /* 1: subs x1, x1, #1; b.ne 1b */
    put(machine, CODE + 8, BRK);
    set_register(machine, "oslar_el1", 0);
    set_register(machine, "pmcr_el0", 1);
    set_register(machine, first, first_value);
    set_register(machine, second, second_value);
    run_turns(machine);
    bool in_blocks = machine->slow_path_steps < TURNS / 10;
    halfstep_destroy(machine);
    return in_blocks;
}

static void only_events_that_could_happen_keep_a_guest_out_of_blocks(void **state __attribute__((unused)))
{
    enum { KDE = 1 << 13, MDE = 1 << 15, BREAKPOINT = 0x1e7, INST_RETIRED = 8, LD_RETIRED = 6 };
    assert_true(loop_runs_in_blocks("mdscr_el1", MDE | KDE, "dbgbcr0_el1", 0));
    assert_true(loop_runs_in_blocks("mdscr_el1", MDE, "dbgbcr0_el1", BREAKPOINT));
    assert_false(loop_runs_in_blocks("mdscr_el1", MDE | KDE, "dbgbcr0_el1", BREAKPOINT));
    assert_true(loop_runs_in_blocks("pmcntenset_el0", 0x80000001, "pmevtyper0_el0", INST_RETIRED));
    assert_true(loop_runs_in_blocks("pmcntenset_el0", 1, "pmevtyper0_el0", LD_RETIRED | 1u << 31));
    assert_false(loop_runs_in_blocks("pmcntenset_el0", 1, "pmevtyper0_el0", LD_RETIRED));
}

static void an_instruction_in_two_pages_runs_in_a_block(void **state __attribute__((unused)))
{
    static const uint16_t code[] = {
        0x3901,         /* 1: subs r1, #1 */
        0xf100, 0x0001, /* add.w r0, r0, #1, whose immediate is in the second page */
        0xd1fb,         /* bne 1b */
        0xde00,         /* udf #0 */
    };
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    halfstep_reset(machine, HALFSTEP_T32, CALLEE - 4);
    assert_true(halfstep_write_memory(machine, CALLEE - 4, code, sizeof code));
    for (uint16_t amount = 1; amount <= 2; amount++) {
        assert_true(halfstep_write_memory(machine, CALLEE, &amount, sizeof amount));
        assert_true(halfstep_set(machine, HALFSTEP_PC, CALLEE - 4) && halfstep_set(machine, HALFSTEP_X0, 0) &&
                    halfstep_set(machine, HALFSTEP_X0 + 1, TURNS));
        assert_int_equal(halfstep_run(machine, 100 * TURNS), HALFSTEP_STUCK);
        assert_int_equal(halfstep_get(machine, HALFSTEP_X0), amount * TURNS);
        assert_true(amount > 1 || machine->slow_path_steps < 20);
    }
    halfstep_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewritten_code_spares_other_pages),
        cmocka_unit_test(dropped_blocks_do_not_pile_up),
        cmocka_unit_test(each_address_space_keeps_its_blocks),
        cmocka_unit_test(routine_system_instructions_stay_in_blocks),
        cmocka_unit_test(a_kernel_keeps_its_pages_across_calls_and_from_el0),
        cmocka_unit_test(only_events_that_could_happen_keep_a_guest_out_of_blocks),
        cmocka_unit_test(an_instruction_in_two_pages_runs_in_a_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
