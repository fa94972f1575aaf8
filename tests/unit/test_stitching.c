/* Stitched code is made when it should be, is never writable, and stops and changes as interpreted code does.
 */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "halfstep/debug.h"
#include "isa/parameters.h"
#include "sim/core/host.h"
#include "sim/core/machine.h"
#include "tests/unit/support/library.h"

enum { TURNS = 100000, TURN_STEPS = 6, ADD = CODE + 4, STORE = CODE + 8 };

static const uint32_t sum_loop[] = {
    0xf9400043, /* 1: ldr x3, [x2] */
    0x91000400, /* ADD: add x0, x0, #1 */
    0xf9000440, /* STORE: str x0, [x2, #8] */
    0x8b030000, /* add x0, x0, x3 */
    0xf1000421, /* subs x1, x1, #1 */
    0x54ffff61, /* b.ne 1b */
    0xd4200000, /* brk #0 */
};

static bool host_refuses_code;
static unsigned protections;

/* The library's calls come here. */
int checked_mprotect(void *address, size_t size, int protection) __asm__("mprotect");

int checked_mprotect(void *address, size_t size, int protection)
{
    assert_false(protection & PROT_WRITE && protection & PROT_EXEC);
    protections++;
    errno = EACCES;
    return host_refuses_code && protection & PROT_EXEC
               ? -1
               : (int)syscall(SYS_mprotect, address, size, protection);
}

static void start_loop(HalfstepMachine *machine, uint64_t turns, uint64_t data)
{
    assert_true(halfstep_set(machine, HALFSTEP_PC, CODE) && halfstep_set(machine, HALFSTEP_X0, 0) &&
                halfstep_set(machine, HALFSTEP_X0 + 1, turns) &&
                halfstep_set(machine, HALFSTEP_X0 + 2, data));
}

/* Each turn adds 3 to x0. */
static HalfstepMachine *looping_machine(void)
{
    HalfstepMachine *machine = machine_running(sum_loop, sizeof sum_loop);
    machine->stitching = stitch_policy(DEFAULT_STITCH_THRESHOLD);
    if (!machine_stitches(machine)) {
        halfstep_destroy(machine);
        skip();
    }
    assert_true(halfstep_write_memory(machine, DATA, &(uint64_t){2}, sizeof(uint64_t)));
    return machine;
}

static uint64_t sum_of_turns(HalfstepMachine *machine, uint64_t turns, uint64_t data)
{
    uint64_t before = halfstep_step_count(machine);
    start_loop(machine, turns, data);
    assert_int_equal(halfstep_run(machine, UINT64_MAX), HALFSTEP_STUCK);
    assert_int_equal(halfstep_step_count(machine) - before, turns * TURN_STEPS);
    return halfstep_get(machine, HALFSTEP_X0);
}

static bool loop_is_stitched(HalfstepMachine *machine)
{
    assert_true(halfstep_set(machine, HALFSTEP_PC, CODE));
    return is_stitched(machine->blocks.stitcher, blocks_find(machine));
}

static HalfstepMachine *hot_machine(void)
{
    HalfstepMachine *machine = looping_machine();
    assert_int_equal(sum_of_turns(machine, TURNS, DATA), 3 * TURNS);
    assert_true(loop_is_stitched(machine));
    return machine;
}

static void a_host_with_avx2_stitches(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    assert_int_equal(machine_stitches(machine), HAS_STENCILS && host_has_simd_paths());
    halfstep_destroy(machine);
}

static void the_common_operations_have_stencils(void **state __attribute__((unused)))
{
    const Operation *const operations[] = {
        &operation_add_sub,         &operation_logical,         &operation_move_bits,
        &operation_load_register,   &operation_store_register,  &operation_load_pair,
        &operation_store_pair,      &operation_load_multiple,   &operation_store_multiple,
        &operation_branch,          &operation_branch_if,       &operation_branch_on_bits,
        &operation_branch_register, &operation_skip_unless,     &operation_compare_and_branch,
        &operation_fp_min_max,      &operation_fp_multiply_add, &operation_transfer_structures};
    halfstep_destroy(looping_machine());
    for (size_t i = 0; i < COUNT(operations); i++) {
        unsigned count = operations[i]->specialisation_count, with_stencils = 0;
        for (unsigned variant = 0; variant < count; variant++)
            with_stencils += operations[i]->specialisations[variant].stencils != NULL;
        if (10 * with_stencils < 9 * count)
            fail_msg("only %u of the %u variants of %s have stencils", with_stencils, count,
                     operations[i]->name);
    }
}

static void only_hot_code_is_stitched(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = looping_machine();
    machine->stitching.steps_between_batches = 0;
    protections = 0;
    assert_int_equal(sum_of_turns(machine, DEFAULT_STITCH_THRESHOLD - 5, DATA),
                     3 * (DEFAULT_STITCH_THRESHOLD - 5));
    assert_false(loop_is_stitched(machine));
    assert_int_equal(protections, 0);
    assert_int_equal(sum_of_turns(machine, TURNS, DATA), 3 * TURNS);
    assert_true(loop_is_stitched(machine));
    assert_in_range(protections, 2, 6);
    halfstep_destroy(machine);
}

static void code_that_seldom_runs_is_not_stitched(void **state __attribute__((unused)))
{
    enum { FAR_APART = 100000 };
    HalfstepMachine *machine = looping_machine();
    for (unsigned i = 0; i < 10 * DEFAULT_STITCH_THRESHOLD; i++) {
        assert_int_equal(sum_of_turns(machine, 1, DATA), 3);
        machine->cpu.steps += FAR_APART;
    }
    assert_false(loop_is_stitched(machine));
    assert_int_equal(sum_of_turns(machine, TURNS, DATA), 3 * TURNS);
    assert_true(loop_is_stitched(machine));
    halfstep_destroy(machine);
}

static void a_machine_can_be_told_to_interpret(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = hot_machine();
    halfstep_set_interpret(machine, true);
    protections = 0;
    assert_int_equal(sum_of_turns(machine, TURNS, DATA), 3 * TURNS);
    assert_false(loop_is_stitched(machine));
    assert_int_equal(protections, 0);
    halfstep_destroy(machine);
}

static void a_host_that_refuses_code_interprets(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = looping_machine();
    host_refuses_code = true;
    protections = 0;
    uint64_t sum = sum_of_turns(machine, TURNS, DATA);
    host_refuses_code = false;
    assert_int_equal(sum, 3 * TURNS);
    assert_false(loop_is_stitched(machine));
    assert_int_equal(protections, 2);
    halfstep_destroy(machine);
}

/* The room that is left runs out at every point of the block, in the last chunk and in one before it. */
static void a_full_cache_is_emptied(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = hot_machine();
    CodeCache *code = &machine->blocks.stitcher->code;
    machine->stitching = stitch_policy(0);
    unsigned flushes = 0, new_chunks = 0;
    for (unsigned room = 0; room < 1024; room += 7) {
        bool is_last = room % 2;
        assert_true(halfstep_write_memory(machine, CODE, &(uint32_t){0}, sizeof(uint32_t)) &&
                    halfstep_write_memory(machine, CODE, sum_loop, sizeof sum_loop));
        code->chunk_count = is_last ? CODE_CHUNKS : 1;
        code->hot = code_cache_start(code) + CODE_CHUNK_BYTES / 2;
        code->cold = code->hot + room;
        uint64_t before = machine->blocks.flushes;
        assert_int_equal(sum_of_turns(machine, 100, DATA), 300);
        assert_true(loop_is_stitched(machine));
        assert_true(is_last || machine->blocks.flushes == before);
        flushes += machine->blocks.flushes != before;
        new_chunks += code->chunk_count == 2;
    }
    assert_in_range(flushes, 10, 70);
    assert_in_range(new_chunks, 10, 70);
    halfstep_destroy(machine);
}

static void a_run_stops_on_the_exact_step(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = hot_machine();
    for (unsigned limit = 0; limit < 9000; limit += limit < 200 ? 1 : 37) {
        unsigned turns = limit / TURN_STEPS, rest = limit % TURN_STEPS;
        start_loop(machine, TURNS, DATA);
        assert_int_equal(halfstep_run(machine, limit), HALFSTEP_LIMIT);
        assert_int_equal(halfstep_get(machine, HALFSTEP_PC), CODE + 4 * rest);
        assert_int_equal(halfstep_get(machine, HALFSTEP_X0), 3 * turns + (rest > 1) + 2 * (rest > 3));
    }
    halfstep_destroy(machine);
}

static void a_fault_in_the_middle_of_a_block_is_precise(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = hot_machine();
    uint64_t before = halfstep_step_count(machine), branch;
    start_loop(machine, TURNS, machine_ram_end(machine, HALFSTEP_A64) - 8);
    assert_int_equal(halfstep_run(machine, UINT64_MAX), HALFSTEP_STUCK);
    assert_int_equal(halfstep_get(machine, HALFSTEP_PC), STORE);
    assert_int_equal(halfstep_get(machine, HALFSTEP_X0), 1);
    assert_int_equal(halfstep_step_count(machine) - before, 2);
    assert_true(halfstep_last_branch(machine, &branch));
    assert_int_equal(branch, CODE + 4 * (TURN_STEPS - 1));
    halfstep_destroy(machine);
}

static void breakpoints_and_watchpoints_stop_stitched_code(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = hot_machine();
    assert_true(halfstep_add_watchpoint(machine, DATA + 8, 8, HALFSTEP_WATCH_WRITE));
    start_loop(machine, TURNS, DATA);
    assert_int_equal(halfstep_run(machine, UINT64_MAX), HALFSTEP_WATCHPOINT);
    assert_int_equal(halfstep_get(machine, HALFSTEP_PC), STORE + 4);
    halfstep_destroy(machine);

    machine = hot_machine();
    assert_true(halfstep_add_breakpoint(machine, STORE));
    start_loop(machine, TURNS, DATA);
    assert_int_equal(halfstep_run(machine, UINT64_MAX), HALFSTEP_BREAKPOINT);
    assert_int_equal(halfstep_get(machine, HALFSTEP_X0), 1);
    halfstep_destroy(machine);
}

static void stitched_code_can_rewrite_itself(void **state __attribute__((unused)))
{
    static const uint32_t code[] = {
        0x91000400, /* 1: add x0, x0, #1 */
        0xb9000043, /* str w3, [x2] */
        0xeb05003f, /* cmp x1, x5 */
        0x9a820082, /* csel x2, x4, x2, eq */
        0xf1000421, /* subs x1, x1, #1 */
        0x54ffff61, /* b.ne 1b */
    };
    HalfstepMachine *machine = looping_machine();
    assert_true(halfstep_write_memory(machine, CODE, code, sizeof code));
    assert_true(halfstep_set(machine, HALFSTEP_X0 + 3, 0x91001400 /* add x0, x0, #5 */) &&
                halfstep_set(machine, HALFSTEP_X0 + 4, CODE) && halfstep_set(machine, HALFSTEP_X0 + 5, 12));
    assert_int_equal(sum_of_turns(machine, TURNS, DATA), TURNS + 4 * 10);
    assert_int_not_equal(machine->blocks.stitcher->code.chunk_count, 0);
    halfstep_destroy(machine);
}

static void memory_with_another_offset_ends_flatness(void **state __attribute__((unused)))
{
    const uint64_t other = UINT64_C(0x200000000);
    HalfstepMachine *machine = hot_machine();
    assert_true(halfstep_add_ram(machine, other, PAGE_BYTES) &&
                halfstep_write_memory(machine, other, &(uint64_t){9}, sizeof(uint64_t)));
    assert_int_equal(sum_of_turns(machine, TURNS, other), 10 * TURNS);
    assert_false(machine->cpu.tlb.flatness.has_ended);
    for (unsigned round = 0; round < 3; round++) {
        assert_int_equal(sum_of_turns(machine, TURNS, DATA), 3 * TURNS);
        assert_int_equal(sum_of_turns(machine, TURNS, other), 10 * TURNS);
    }
    assert_true(machine->cpu.tlb.flatness.has_ended && loop_is_stitched(machine));
    halfstep_destroy(machine);
}

static void history_goes_back_through_stitched_code(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = hot_machine();
    start_loop(machine, TURNS, DATA);
    uint64_t start = halfstep_step_count(machine), stored;
    assert_true(halfstep_record_history(machine, 16 << 20));
    assert_int_equal(halfstep_run(machine, UINT64_MAX), HALFSTEP_STUCK);
    for (uint64_t turns = TURNS - 1; turns > 0; turns /= 3) {
        assert_true(halfstep_seek(machine, start + turns * TURN_STEPS));
        assert_true(halfstep_read_memory(machine, DATA + 8, &stored, sizeof stored));
        assert_int_equal(halfstep_get(machine, HALFSTEP_X0), 3 * turns);
        assert_int_equal(stored, 3 * turns - 2);
    }
    halfstep_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_with_avx2_stitches),
        cmocka_unit_test(the_common_operations_have_stencils),
        cmocka_unit_test(only_hot_code_is_stitched),
        cmocka_unit_test(code_that_seldom_runs_is_not_stitched),
        cmocka_unit_test(a_machine_can_be_told_to_interpret),
        cmocka_unit_test(a_host_that_refuses_code_interprets),
        cmocka_unit_test(a_full_cache_is_emptied),
        cmocka_unit_test(a_run_stops_on_the_exact_step),
        cmocka_unit_test(a_fault_in_the_middle_of_a_block_is_precise),
        cmocka_unit_test(breakpoints_and_watchpoints_stop_stitched_code),
        cmocka_unit_test(stitched_code_can_rewrite_itself),
        cmocka_unit_test(memory_with_another_offset_ends_flatness),
        cmocka_unit_test(history_goes_back_through_stitched_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
