/* What an operating system does all the time stays in blocks, and forgets no more than it must. Work is
 * counted here, never timed. */
#include <string.h>

#include "isa/system/mmu/tlb.h"
#include "sim/core/machine.h"
#include "tests/unit/support/library.h"

#define BRK 0xd4200000
#define UDF_A32 0xe7f000f0
enum { TURNS = 1000, FEW_STEPS = 20 };
enum { ROOT = DATA, LEVEL_2 = DATA + 0x1000, LEVEL_3 = DATA + 0x2000, OTHER_ROOT = DATA + 0x3000 };
enum { FRAME = 0x40400000, OTHER_FRAME = 0x40600000, WINDOW = 0x40200000 };
enum { KERNEL_BLOCK = 0x401, KERNEL_PAGE = 0x403, USER_PAGE = 0x443 };
#define UPPER_HALF UINT64_C(0xffffff8000000000)

static void put(HalfstepMachine *machine, uint64_t physical, uint64_t value)
{
    assert_true(memory_write(machine, physical, &value, sizeof value));
}

/* Both halves map RAM's first 2 MiB, and WINDOW to FRAME. That holds 1, and OTHER_FRAME holds 100. x2 is
 * WINDOW.
 */
static HalfstepMachine *machine_with_tables(const uint32_t *code, size_t size)
{
    HalfstepMachine *machine = machine_running(code, size);
    machine->cpu.tlb.flatness.has_ended = true; /* trying offsets would flush the TLB */
    put(machine, ROOT + 8, LEVEL_2 + 3);
    put(machine, LEVEL_2, CODE | KERNEL_BLOCK);
    put(machine, LEVEL_2 + 8, LEVEL_3 + 3);
    put(machine, LEVEL_3, FRAME | KERNEL_PAGE);
    put(machine, FRAME, 1);
    put(machine, OTHER_FRAME, 100);
    set_register(machine, "ttbr0_el1", ROOT);
    set_register(machine, "ttbr1_el1", ROOT);
    set_register(machine, "tcr_el1", 0x280190019);
    set_register(machine, "mair_el1", 0xff);
    set_register(machine, "sctlr_el1", 0xc50839);
    set_register(machine, "x2", WINDOW);
    return machine;
}

/* Each program counts x1 down and then stops for lack of a handler. */
static void run_turns(HalfstepMachine *machine, uint64_t x0, unsigned slow_path_steps, const char *ending)
{
    set_register(machine, "x1", TURNS);
    machine->slow_path_steps = 0;
    assert_int_equal(halfstep_run(machine, 100 * TURNS), HALFSTEP_STUCK);
    assert_non_null(strstr(halfstep_error(machine), ending));
    assert_int_equal(machine->cpu.regs.x[1], 0);
    assert_int_equal(machine->cpu.regs.x[0], x0);
    assert_in_range(machine->slow_path_steps, slow_path_steps, slow_path_steps + FEW_STEPS);
}

static unsigned pages_filled(const HalfstepMachine *machine, FillGroup group)
{
    return machine->cpu.tlb.views[1].lists[ACCESS_READ][group].count;
}

/* Flips the descriptor at x5 between two values, and reads x2 through each. */
static HalfstepMachine *machine_that_remaps(uint64_t descriptor, unsigned attributes)
{
    static const uint32_t code[] = {
        0xf90000a4, /* 1: str x4, [x5] */
        0xd5088367, /* tlbi vaae1is, x7 */
        0xca060084, /* eor x4, x4, x6 */
        0xf9400043, /* ldr x3, [x2] */
        0x8b030000, /* add x0, x0, x3 */
        0xf94003e3, /* ldr x3, [sp] */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff21, /* b.ne 1b */
        BRK,
    };
    HalfstepMachine *machine = machine_with_tables(code, sizeof code);
    set_register(machine, "x4", FRAME | attributes);
    set_register(machine, "x5", descriptor);
    set_register(machine, "x6", FRAME ^ OTHER_FRAME);
    set_register(machine, "x7", WINDOW >> 12);
    set_register(machine, "sp", CODE + 0x8000);
    return machine;
}

static void remapping_a_page_spares_the_others(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = machine_that_remaps(LEVEL_3, KERNEL_PAGE);
    run_turns(machine, TURNS / 2 * 101, 0, "BRK");
    assert_int_equal(pages_filled(machine, GROUP_LOWER), TURNS + 1);
    halfstep_destroy(machine);
}

static void one_address_invalidates_a_whole_block(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = machine_that_remaps(LEVEL_2 + 8, KERNEL_BLOCK);
    put(machine, FRAME + 0x1ff000, 2);
    put(machine, OTHER_FRAME + 0x1ff000, 200);
    set_register(machine, "x2", WINDOW + 0x1ff000);
    run_turns(machine, TURNS / 2 * 202, 0, "BRK");
    halfstep_destroy(machine);
}

static void pages_4_gib_apart_are_each_walked_once(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xf9400043, /* 1: ldr x3, [x2] */
        0x8b030000, /* add x0, x0, x3 */
        0xf9400083, /* ldr x3, [x4] */
        0x8b030000, /* add x0, x0, x3 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff61, /* b.ne 1b */
        BRK,
    };
    HalfstepMachine *machine = machine_with_tables(code, sizeof code);
    put(machine, ROOT + 5 * 8, CODE | KERNEL_BLOCK);
    put(machine, WINDOW, 100);
    set_register(machine, "x4", WINDOW + (UINT64_C(1) << 32));
    run_turns(machine, TURNS * 101, 0, "BRK");
    assert_int_equal(pages_filled(machine, GROUP_LOWER), 2);
    halfstep_destroy(machine);
}

static void data_beside_code_is_stored_in_blocks(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xf9000041, /* 1: str x1, [x2] */
        0xf9400043, /* ldr x3, [x2] */
        0x8b030000, /* add x0, x0, x3 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff81, /* b.ne 1b */
        BRK,
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    set_register(machine, "x2", CODE + sizeof code);
    run_turns(machine, TURNS * (TURNS + 1) / 2, 0, "BRK");
    halfstep_destroy(machine);
}

static void pan_takes_effect_within_a_block(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xd500409f, /* 1: msr pan, #0 */
        0xf9400043, /* ldr x3, [x2] */
        0x8b030000, /* add x0, x0, x3 */
        0xd500419f, /* msr pan, #1 */
        0xf8400843, /* ldtr x3, [x2] */
        0x8b030000, /* add x0, x0, x3 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff21, /* b.ne 1b */
        0xf9400040, /* ldr x0, [x2] */
    };
    HalfstepMachine *machine = machine_with_tables(code, sizeof code);
    put(machine, LEVEL_3, FRAME | USER_PAGE);
    run_turns(machine, 2 * TURNS, 0, "PSTATE.PAN is 1");
    assert_int_equal(machine->cpu.regs.pc, CODE + sizeof code - 4);
    halfstep_destroy(machine);
}

/* As a kernel does that hides itself from EL0. */
static void a_brief_change_of_ttbr1_forgets_nothing(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xf9400043, /* 1: ldr x3, [x2] */
        0x8b030000, /* add x0, x0, x3 */
        0xd5182025, /* msr ttbr1_el1, x5 */
        0xf9400043, /* ldr x3, [x2] */
        0x8b030000, /* add x0, x0, x3 */
        0xd5182024, /* msr ttbr1_el1, x4 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff21, /* b.ne 1b */
        BRK,
    };
    HalfstepMachine *machine = machine_with_tables(code, sizeof code);
    put(machine, OTHER_ROOT + 8, CODE | KERNEL_BLOCK);
    put(machine, WINDOW, 100);
    set_register(machine, "x2", UPPER_HALF | WINDOW);
    set_register(machine, "x4", ROOT);
    set_register(machine, "x5", OTHER_ROOT);
    set_register(machine, "pc", UPPER_HALF | CODE);
    uint32_t store_flushes = machine->cpu.tlb.store_flushes;
    run_turns(machine, TURNS * 101, 2 * TURNS, "BRK");
    assert_int_equal(pages_filled(machine, GROUP_UPPER), 1);
    assert_int_equal(machine->cpu.tlb.views[1].context.roots[1], ROOT);
    assert_int_equal(machine->cpu.tlb.store_flushes, store_flushes);
    halfstep_destroy(machine);
}

/* Its stores stop being looked at, so only the TLBI says that the descriptor has changed. */
static void a_table_among_busy_variables_obeys_tlbi(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xf9400043, /* ldr x3, [x2] */
        0xf90004a1, /* 1: str x1, [x5, #8] */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffffc1, /* b.ne 1b */
        0xf90000a4, /* str x4, [x5] */
        0xd508871f, /* tlbi vmalle1 */
        0xf9400040, /* ldr x0, [x2] */
        BRK,
    };
    HalfstepMachine *machine = machine_with_tables(code, sizeof code);
    set_register(machine, "x1", 70000);
    set_register(machine, "x4", OTHER_FRAME | KERNEL_PAGE);
    set_register(machine, "x5", LEVEL_3);
    assert_int_equal(halfstep_run(machine, UINT64_MAX), HALFSTEP_STUCK);
    assert_int_equal(machine->cpu.regs.x[0], 100);
    halfstep_destroy(machine);
}

static void a_known_access_traps_once_its_control_changes(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xd53b0023, /* 1: mrs x3, ctr_el0 */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffffc1, /* b.ne 1b */
        BRK,
    };
    enum { SCTLR_UCT = 1 << 15 };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    set_register(machine, "sctlr_el1", 0xc50838 | SCTLR_UCT);
    assert_true(halfstep_set(machine, HALFSTEP_PSTATE, 0));
    run_turns(machine, 0, 0, "BRK");
    set_register(machine, "sctlr_el1", 0xc50838);
    set_register(machine, "pc", CODE);
    assert_int_equal(halfstep_run(machine, 100 * TURNS), HALFSTEP_STUCK);
    assert_non_null(strstr(halfstep_error(machine), "SCTLR_EL1.UCT is 0"));
    halfstep_destroy(machine);
}

static void a_known_access_obeys_a_write_to_the_other_bank(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0,          0, /* the monitor's vectors */
        0xee110f10,    /* SMC: mrc p15, 0, r0, c1, c0, 0 */
        0xe3c00020,    /* bic r0, r0, #0x20 */
        0xee010f10,    /* mcr p15, 0, r0, c1, c0, 0 */
        0xe1b0f00e,    /* movs pc, lr */
        0xe320f000,    /* start: nop, because a run begins with a step */
        0xee070fba,    /* mcr p15, 0, r0, c7, c10, 5 */
        0xe1600070,    /* smc #0 */
        0xee070fba,    /* mcr p15, 0, r0, c7, c10, 5 */
        UDF_A32,
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    cpu_reset(&machine->cpu, ISA_A32, CODE + 24, 3, true);
    assert_true(halfstep_set(machine, HALFSTEP_PSTATE, 0x1d6));
    set_register(machine, "mvbar", CODE);
    set_register(machine, "scr", 0x31);
    assert_true(halfstep_set(machine, HALFSTEP_PSTATE, 0x1d3));
    assert_int_equal(halfstep_run(machine, TURNS), HALFSTEP_STUCK);
    assert_non_null(strstr(halfstep_error(machine), "SCTLR.CP15BEN is 0"));
    assert_int_equal(machine->cpu.regs.pc, CODE + 36);
    halfstep_destroy(machine);
}

/* The block gives the MSR up, because it leaves for User mode. */
static void a_conditional_msr_may_clear_its_own_condition(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xe3a00010, /* mov r0, #0x10 */
        0xe1500000, /* cmp r0, r0 */
        0x0129f000, /* msreq cpsr_fc, r0 */
        UDF_A32,
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    halfstep_reset(machine, HALFSTEP_A32, CODE);
    assert_int_equal(halfstep_run(machine, TURNS), HALFSTEP_STUCK);
    assert_int_equal(halfstep_get(machine, HALFSTEP_PSTATE) & 0xf00000ff, 0x10);
    halfstep_destroy(machine);
}

static void a_suspended_view_matches_nothing_in_the_top_4_gib(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xf9400040, /* 1: ldr x0, [x2] */
        0xf8400883, /* ldtr x3, [x4] */
        0xf94003e3, /* ldr x3, [sp] */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff81, /* b.ne 1b */
        BRK,
    };
    const uint64_t kernel_page = 0xffffffff80201000, user_page = kernel_page + 0x2000;
    HalfstepMachine *machine = machine_with_tables(code, sizeof code);
    put(machine, ROOT + 510 * 8, LEVEL_2 + 3);
    put(machine, LEVEL_3 + 8, FRAME | KERNEL_PAGE);
    put(machine, LEVEL_3 + 24, FRAME | USER_PAGE);
    put(machine, OTHER_ROOT + 8, LEVEL_2 + 3);
    put(machine, OTHER_ROOT + 16, CODE | KERNEL_BLOCK);
    put(machine, WINDOW + 0x1000, 7);
    set_register(machine, "x2", kernel_page);
    set_register(machine, "x4", user_page);
    set_register(machine, "sp", CODE + 0x8000);
    run_turns(machine, 1, 0, "BRK");
    assert_true(tlb_holds(&machine->cpu, kernel_page, ACCESS_READ));

    set_register(machine, "ttbr0_el1", OTHER_ROOT);
    const uint64_t misses[] = {kernel_page, (uint32_t)kernel_page, user_page, (uint32_t)user_page};
    for (unsigned i = 0; i < COUNT(misses); i++)
        assert_false(tlb_holds(&machine->cpu, misses[i], ACCESS_READ));
    set_register(machine, "x2", (uint32_t)kernel_page);
    set_register(machine, "pc", CODE);
    run_turns(machine, 7, 0, "BRK");
    halfstep_destroy(machine);
}

static void a_store_to_two_pages_may_remap_the_first(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0xd503201f, /* nop, because a run begins with a step */
        0xa900107f, /* stp xzr, x4, [x3] */
        0xd508871f, /* tlbi vmalle1 */
        0xf9000043, /* str x3, [x2] */
        BRK,
    };
    enum { TABLE = FRAME + 0x1000 };
    HalfstepMachine *machine = machine_with_tables(code, sizeof code);
    put(machine, LEVEL_2 + 8, TABLE + 3);
    put(machine, TABLE, FRAME | KERNEL_PAGE);
    put(machine, TABLE + 8, TABLE | KERNEL_PAGE);
    set_register(machine, "x3", WINDOW + 0xff8);
    set_register(machine, "x4", OTHER_FRAME | KERNEL_PAGE);
    assert_int_equal(halfstep_run(machine, TURNS), HALFSTEP_STUCK);
    uint64_t stored;
    assert_true(memory_read(machine, OTHER_FRAME, &stored, sizeof stored));
    assert_int_equal(stored, WINDOW + 0xff8);
    halfstep_destroy(machine);
}

/* The second half of the pair is running code, so a block cannot store it. */
static void casp_stores_neither_half_before_giving_up(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        7,          0, /* the first half */
        0xa9400cc2,    /* ldp x2, x3, [x6] */
        0xaa0303e5,    /* mov x5, x3 */
        0x48227cc4,    /* casp x2, x3, x4, x5, [x6] */
        BRK,
    };
    HalfstepMachine *machine = machine_running(code, sizeof code);
    set_register(machine, "x4", 9);
    set_register(machine, "x6", CODE);
    set_register(machine, "pc", CODE + 8);
    assert_int_equal(halfstep_run(machine, TURNS), HALFSTEP_STUCK);
    assert_non_null(strstr(halfstep_error(machine), "BRK"));
    assert_int_equal(machine->cpu.regs.x[2], 7);
    halfstep_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remapping_a_page_spares_the_others),
        cmocka_unit_test(one_address_invalidates_a_whole_block),
        cmocka_unit_test(pages_4_gib_apart_are_each_walked_once),
        cmocka_unit_test(data_beside_code_is_stored_in_blocks),
        cmocka_unit_test(pan_takes_effect_within_a_block),
        cmocka_unit_test(a_brief_change_of_ttbr1_forgets_nothing),
        cmocka_unit_test(a_table_among_busy_variables_obeys_tlbi),
        cmocka_unit_test(a_known_access_traps_once_its_control_changes),
        cmocka_unit_test(a_known_access_obeys_a_write_to_the_other_bank),
        cmocka_unit_test(a_conditional_msr_may_clear_its_own_condition),
        cmocka_unit_test(a_suspended_view_matches_nothing_in_the_top_4_gib),
        cmocka_unit_test(a_store_to_two_pages_may_remap_the_first),
        cmocka_unit_test(casp_stores_neither_half_before_giving_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
