/* The system level through the library: banked registers, the bare board, and its explanations. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fp/base.h"
#include "halfstep/system.h"

#define RAM UINT64_C(0x40000000)

static HalfstepMachine *start(HalfstepBoard board, HalfstepIsa isa)
{
    HalfstepMachine *machine = halfstep_create(board);
    assert_non_null(machine);
    halfstep_reset(machine, isa, RAM);
    return machine;
}

static int id_of(HalfstepMachine *machine, const char *name)
{
    HalfstepRegister found;
    if (!halfstep_find_register(machine, name, &found))
        fail_msg("there is no register %s", name);
    return found.id;
}

static uint64_t get(HalfstepMachine *machine, const char *name)
{
    return halfstep_get(machine, id_of(machine, name));
}

static void set(HalfstepMachine *machine, const char *name, uint64_t value)
{
    assert_true(halfstep_set(machine, id_of(machine, name), value));
}

static void put(HalfstepMachine *machine, uint64_t address, uint64_t value)
{
    assert_true(halfstep_write_memory(machine, address, &value, sizeof value));
}

static void banked_names_reach_the_live_registers(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = start(HALFSTEP_BOARD_VIRT, HALFSTEP_A32);
    set(machine, "sp_svc", 0x1300);
    set(machine, "r8_fiq", 0x88);
    assert_int_equal(get(machine, "sp"), 0x1300);
    assert_int_equal(get(machine, "r8"), 0);
    set(machine, "cpsr", 0x1d1);
    assert_int_equal(get(machine, "r8"), 0x88);
    assert_int_equal(get(machine, "sp_svc"), 0x1300);
    assert_false(halfstep_set(machine, HALFSTEP_PSTATE, 0x1da));
    assert_false(halfstep_set(machine, id_of(machine, "midr"), 0));
    halfstep_destroy(machine);
}

static void the_bare_board_enters_every_mode(void **state __attribute__((unused)))
{
    static const uint32_t modes[] = {0x3cd, 0x0,   0x3c9, 0x3c4, 0x1d3, 0x1d6, 0x1da,
                                     0x030, 0x1df, 0x3cc, 0x010, 0x1d2, 0x3c5};
    HalfstepMachine *machine = start(HALFSTEP_BOARD_BARE, HALFSTEP_A64);
    for (size_t i = 0; i < COUNT(modes); i++) {
        assert_true(halfstep_set(machine, HALFSTEP_PSTATE, modes[i]));
        assert_int_equal(halfstep_get(machine, HALFSTEP_PSTATE), modes[i]);
    }
    assert_false(halfstep_set(machine, HALFSTEP_PSTATE, 0x15));
    halfstep_destroy(machine);
}

static void the_bare_board_takes_every_vector_and_knows_no_mmu(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = start(HALFSTEP_BOARD_BARE, HALFSTEP_A64);
    const HalfstepStep *step = halfstep_last_step(machine);
    set(machine, "x0", 1);
    assert_int_equal(halfstep_evaluate(machine, 0xd5181000), HALFSTEP_LIMIT); /* msr SCTLR_EL1, x0 */
    assert_int_equal(step->system_write_count, 1);
    assert_int_equal(step->system_writes[0], id_of(machine, "sctlr_el1"));
    assert_int_equal(halfstep_evaluate(machine, 0xd53d9760), HALFSTEP_LIMIT); /* mrs x0, S3_5_C9_C7_3 */
    assert_true(step->unspecified && !step->exception && get(machine, "x0") == 0);
    assert_int_equal(halfstep_evaluate(machine, 0xd503207f), HALFSTEP_LIMIT); /* wfi */
    assert_int_equal(halfstep_evaluate(machine, 0xf9400000), HALFSTEP_LIMIT); /* ldr x0, [x0] */
    assert_null(step->exception);
    assert_int_equal(halfstep_evaluate(machine, 0xd4000021), HALFSTEP_LIMIT); /* svc #1 */
    assert_string_equal(step->exception, "SVC");
    assert_true(step->wrote_pstate && step->system_write_count == 3);
    assert_int_equal(get(machine, "pc"), 0x200);
    uint64_t address;
    assert_string_equal(halfstep_exception_cause(machine, &address), "SVC #0x1 was executed");
    assert_int_equal(address, RAM + 16);
    assert_int_equal(get(machine, "elr_el1"), RAM + 20);
    assert_int_equal(halfstep_take_interrupt(machine, true), HALFSTEP_LIMIT);
    assert_int_equal(get(machine, "pc"), 0x300);
    halfstep_destroy(machine);
}

static void registers_are_split_into_fields(void **state __attribute__((unused)))
{
    static const struct {
        HalfstepIsa isa;
        const char *name;
        uint64_t value;
        const char *text;
    } cases[] = {
        {HALFSTEP_A64, "esr_el1", 0x9600004e,
         "EC=0x25 (data abort from the same level) IL=1 ISS=0x4e WnR=write DFSC=0x0e (permission fault at "
         "level 2)"},
        {HALFSTEP_A64, "esr_el1", 0x6232c041,
         "EC=0x18 (trapped MSR, MRS or system instruction) IL=1 ISS=0x32c041 (CTR_EL0) Rt=2 Direction=read"},
        {HALFSTEP_A64, "spsr_el1", 0x600003c5, "Z C D A I F M=EL1h"},
        {HALFSTEP_A64, "sctlr_el1", 0x80100d, "M=1 A=0 C=1 SA I=1 SPAN"},
        {HALFSTEP_A64, "tcr_el1", 0x2280908019,
         "T0SZ=25 IRGN0=0 ORGN0=0 SH0=0 TG0=16K T1SZ=16 EPD1 IRGN1=0 ORGN1=0 SH1=0 TG1=4K IPS=40 TBI0"},
        {HALFSTEP_A64, "par_el1", 0x80f, "F=1 FST=0x07 (translation fault at level 3)"},
        {HALFSTEP_A64, "fpcr", 0x1c00000, "FZ RMode=zero"},
        {HALFSTEP_A32, "cpsr", 0x88051833, "N Q GE=5 T IT=0x18 M=svc"},
        {HALFSTEP_A32, "dfsr", 0x81b, "WnR=write Domain=1 FS=0x0b (domain fault at level 2)"},
        {HALFSTEP_A32, "ifsr", 0x20f, "LPAE STATUS=0x0f (permission fault at level 3)"},
        {HALFSTEP_A32, "ttbcr", 2, "N=2 EAE=0"},
        {HALFSTEP_A32, "vbar", 0, NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        HalfstepMachine *machine = start(HALFSTEP_BOARD_BARE, cases[i].isa);
        char text[HALFSTEP_TEXT_SIZE], narrow[4];
        int id = id_of(machine, cases[i].name);
        assert_int_equal(halfstep_describe_register(machine, id, cases[i].value, text, sizeof text),
                         !!cases[i].text);
        assert_string_equal(text, cases[i].text ? cases[i].text : "");
        halfstep_describe_register(machine, id, cases[i].value, narrow, sizeof narrow);
        assert_true(narrow[0] == text[0] && (!text[0] || !narrow[2] || !narrow[3]));
        halfstep_destroy(machine);
    }
}

static void a_walk_is_shown_lookup_by_lookup(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = start(HALFSTEP_BOARD_VIRT, HALFSTEP_A64);
    char text[HALFSTEP_TEXT_SIZE];
    halfstep_describe_translation(machine, 0x10, text, sizeof text);
    assert_string_equal(text, "the MMU is off\n0x10 -> 0x10, where there is no memory\n");
    put(machine, RAM + 16, RAM + 0x1003);
    put(machine, RAM + 0x1008, 0x40000040200cc1);
    set(machine, "ttbr0_el1", RAM | UINT64_C(7) << 48);
    set(machine, "tcr_el1", 32);
    set(machine, "mair_el1", 0xff);
    set(machine, "sctlr_el1", 1);
    halfstep_describe_translation(machine, 0x80200123, text, sizeof text);
    assert_string_equal(text,
                        "ttbr0_el1 = 0x7000040000000, 4 KiB granule, ASID 7\n"
                        "level 1: entry 2 at 0x40000010 = 0x0000000040001003 (table)\n"
                        "level 2: entry 1 at 0x40001008 = 0x0040000040200cc1 (block)\n"
                        "0x80200123 -> 0x40200123: 2 MiB, Normal write-back, EL1 r-x, EL0 r--, not global\n");
    halfstep_describe_translation(machine, 0x10, text, sizeof text);
    assert_string_equal(text, "ttbr0_el1 = 0x7000040000000, 4 KiB granule, ASID 7\n"
                              "level 1: entry 0 at 0x40000000 = 0x0000000000000000 (invalid)\n"
                              "0x10 -> translation fault at level 1: the descriptor is invalid\n");
    uint64_t physical;
    assert_false(halfstep_translate(machine, 0x10, &physical));
    assert_true(halfstep_translate(machine, 0x80200123, &physical));
    assert_int_equal(physical, 0x40200123);
    halfstep_destroy(machine);
}

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return *seed ^ *seed >> 29;
}

/* Values that reach somewhere: modes, small controls, addresses in RAM, descriptors, or anything. */
static uint64_t random_operand(uint64_t *seed)
{
    uint64_t value = next_random(seed);
    switch (value >> 61) {
    case 0:
    case 1: return value & 0x3ff;
    case 2: return value & 0x80000fff;
    case 3:
    case 4: return RAM | (value & 0x7c03);
    default: return next_random(seed);
    }
}

static uint32_t random_system_opcode(uint64_t *seed, HalfstepIsa isa)
{
    /* Fixed bits, and those that are drawn. */
    static const uint32_t patterns[3][8][2] = {
        [HALFSTEP_A64] = {{0xd5180000, 0x00277f63},
                          {0xd5184000, 0x00060023},
                          {0xd5181000, 0x00060143},
                          {0xd5087000, 0x00078fe3},
                          {0xd69f03e0, 0},
                          {0xd4000000, 0x00200003},
                          {0xd51b8000, 0x00207fe3},
                          {0xf9000000, 0x00400063}},
        [HALFSTEP_A32] = {{0xee000f10, 0x009f30e3},
                          {0xee010f10, 0x008030c1},
                          {0xe120f000, 0x004f0303},
                          {0xe1b0f000, 0x00000003},
                          {0xe1400070, 0x00200000},
                          {0xe8400000, 0x01b3ffff},
                          {0xf84d0500, 0x01a0001f},
                          {0xec400f02, 0x0013307c}},
        [HALFSTEP_T32] = {{0xee000f10, 0x009f30e3},
                          {0xf3808000, 0x00130f30},
                          {0xf3af8100, 0x000006ff},
                          {0xf3de8f00, 0x00000004},
                          {0xf7e08000, 0x00100000},
                          {0xe990c000, 0x00230000},
                          {0x0000df00, 0x000000ff},
                          {0xf8c00000, 0x00133007}},
    };
    const uint32_t *pattern = patterns[isa][next_random(seed) >> 61];
    return pattern[0] | (next_random(seed) >> 20 & pattern[1]);
}

static void scramble(HalfstepBoard board, HalfstepReset reset, HalfstepIsa isa, uint64_t *seed)
{
    HalfstepMachine *machine = halfstep_create(board);
    halfstep_set_reset(machine, reset);
    for (uint64_t address = RAM; address < RAM + 0x8000; address += 8)
        put(machine, address, random_operand(seed) | 1);
    for (unsigned i = 0; i < 20000; i++) {
        if (i % 100 == 0) {
            halfstep_reset(machine, isa, RAM);
            set(machine, isa == HALFSTEP_A64 ? "vbar_el1" : "vbar", RAM);
        }
        for (int id = HALFSTEP_X0; id < HALFSTEP_X0 + 4; id++)
            halfstep_set(machine, id, random_operand(seed));
        int system_id = HALFSTEP_SYSTEM + next_random(seed) % (halfstep_register_limit() - HALFSTEP_SYSTEM);
        halfstep_set(machine, system_id, random_operand(seed));
        uint32_t opcode = random_system_opcode(seed, halfstep_isa(machine));
        halfstep_evaluate(machine, opcode);
        uint64_t pstate = halfstep_get(machine, HALFSTEP_PSTATE);
        assert_int_equal(bit(pstate, 4), halfstep_isa(machine) != HALFSTEP_A64);
        if (!halfstep_set(machine, HALFSTEP_PSTATE, pstate))
            fail_msg("%08x turned PSTATE from %08x into %08x", opcode,
                     (unsigned)halfstep_last_step(machine)->pstate, (unsigned)pstate);
        assert_int_equal(halfstep_get(machine, HALFSTEP_PSTATE), pstate);
        for (int id = HALFSTEP_X0; id <= HALFSTEP_PC && bit(pstate, 4); id++)
            assert_int_equal(halfstep_get(machine, id) >> 32, 0);
    }
    halfstep_destroy(machine);
}

static void random_system_instructions_leave_a_valid_state(void **state __attribute__((unused)))
{
    uint64_t seed = 1;
    for (HalfstepBoard board = HALFSTEP_BOARD_VIRT; board <= HALFSTEP_BOARD_BARE; board++)
        for (HalfstepReset reset = HALFSTEP_RESET_COLD; reset <= HALFSTEP_RESET_EL3; reset++)
            for (HalfstepIsa isa = HALFSTEP_A64; isa <= HALFSTEP_A32; isa++)
                scramble(board, reset, isa, &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(banked_names_reach_the_live_registers),
        cmocka_unit_test(the_bare_board_enters_every_mode),
        cmocka_unit_test(the_bare_board_takes_every_vector_and_knows_no_mmu),
        cmocka_unit_test(registers_are_split_into_fields),
        cmocka_unit_test(random_system_instructions_leave_a_valid_state),
        cmocka_unit_test(a_walk_is_shown_lookup_by_lookup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
