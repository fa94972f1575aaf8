/* History on the bare board, where the host supplies the opcodes and changes the state at every step. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "halfstep/debug.h"

#define ADD_X0_X1 UINT32_C(0x8b010000)
#define STORE_X0_AT_X2 UINT32_C(0xf9000040)
#define STORE_X0_TWICE_AT_X2 UINT32_C(0xa9000040)

enum { DATA = 0x100000 };

static uint64_t word_at(HalfstepMachine *machine, uint64_t address)
{
    uint64_t word;
    assert_true(halfstep_read_memory(machine, address, &word, sizeof word));
    return word;
}

/* After round n, of two steps, x0 and the word at DATA hold the sum of 1 to n. */
static HalfstepMachine *sum_numbers(uint64_t rounds, size_t max_bytes)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
    assert_true(halfstep_record_history(machine, max_bytes));
    halfstep_set(machine, HALFSTEP_X0 + 2, DATA);
    for (uint64_t n = 1; n <= rounds; n++) {
        halfstep_set(machine, HALFSTEP_X0 + 1, n);
        halfstep_evaluate(machine, ADD_X0_X1);
        halfstep_write_memory(machine, DATA + 8, &n, sizeof n);
        halfstep_evaluate(machine, STORE_X0_AT_X2);
    }
    return machine;
}

static void expect_round(HalfstepMachine *machine, uint64_t n)
{
    assert_true(halfstep_seek(machine, 2 * n));
    assert_int_equal(halfstep_get(machine, HALFSTEP_X0), n * (n + 1) / 2);
    assert_int_equal(word_at(machine, DATA), n * (n + 1) / 2);
    assert_int_equal(word_at(machine, DATA + 8), n);
}

static void given_opcodes_and_writes_are_replayed(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = sum_numbers(1000, 1 << 20);
    expect_round(machine, 999);
    expect_round(machine, 0);
    assert_int_equal(halfstep_run(machine, 1000), HALFSTEP_LIMIT);
    expect_round(machine, 500);
    assert_int_equal(halfstep_get(machine, HALFSTEP_X0 + 1), 501);
    expect_round(machine, 1000);
    halfstep_destroy(machine);
}

static void a_full_log_loses_only_its_oldest_part(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = sum_numbers(50000, 1 << 20);
    uint64_t first = (halfstep_history_start(machine) + 1) / 2;
    assert_in_range(first, 50000 - (1 << 20) / 100, 50000 - (1 << 20) / 200); /* a round logs 104 bytes */
    expect_round(machine, 49999);
    expect_round(machine, first);
    expect_round(machine, 50000);
    halfstep_destroy(machine);
}

static void an_imposed_interrupt_is_replayed(void **state __attribute__((unused)))
{
    HalfstepMachine *machine = sum_numbers(10, 1 << 20);
    halfstep_take_interrupt(machine, true);
    uint64_t vector = halfstep_get(machine, HALFSTEP_PC);
    expect_round(machine, 10);
    halfstep_step(machine);
    assert_string_equal(halfstep_last_step(machine)->exception, "FIQ");
    assert_int_equal(halfstep_get(machine, HALFSTEP_PC), vector);
    halfstep_destroy(machine);
}

static void what_a_failed_step_wrote_is_replayed(void **state __attribute__((unused)))
{
    enum { LAST_WORD = 0x4ffffff8 };
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    assert_true(halfstep_record_history(machine, 1 << 20));
    halfstep_set(machine, HALFSTEP_X0 + 1, 7);
    halfstep_set(machine, HALFSTEP_X0 + 2, LAST_WORD);
    halfstep_evaluate(machine, ADD_X0_X1);
    assert_int_equal(halfstep_evaluate(machine, STORE_X0_TWICE_AT_X2), HALFSTEP_STUCK);
    assert_int_equal(word_at(machine, LAST_WORD), 7);
    halfstep_evaluate(machine, ADD_X0_X1);

    assert_true(halfstep_seek(machine, 0));
    assert_int_equal(word_at(machine, LAST_WORD), 0);
    assert_true(halfstep_seek(machine, 2));
    assert_int_equal(word_at(machine, LAST_WORD), 7);
    assert_int_equal(halfstep_get(machine, HALFSTEP_X0), 14);
    halfstep_destroy(machine);
}

static void a_write_larger_than_the_limit_starts_history_again(void **state __attribute__((unused)))
{
    static const uint8_t zeros[2 << 20];
    HalfstepMachine *machine = sum_numbers(10, 1 << 20);
    assert_true(halfstep_write_memory(machine, 2 * DATA, zeros, sizeof zeros));
    assert_int_equal(halfstep_history_start(machine), 20);
    halfstep_evaluate(machine, ADD_X0_X1);
    expect_round(machine, 10);
    assert_false(halfstep_seek(machine, 19));
    halfstep_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(given_opcodes_and_writes_are_replayed),
        cmocka_unit_test(a_full_log_loses_only_its_oldest_part),
        cmocka_unit_test(an_imposed_interrupt_is_replayed),
        cmocka_unit_test(what_a_failed_step_wrote_is_replayed),
        cmocka_unit_test(a_write_larger_than_the_limit_starts_history_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
