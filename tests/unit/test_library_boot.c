/* What halfstep/boot.h promises to a program that uses the library. tests/e2e/boot has the boot protocols. */
#include <libfdt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "halfstep/boot.h"
#include "halfstep/debug.h"
#include "halfstep/hex.h"
#include "tests/unit/support/library.h"

#define UNUSED __attribute__((unused))

enum { CLOCK = 0x09010000, CLOCK_INTERRUPT = 34, FLASH = 0x04000000 };

static const HalfstepBoot nothing_more = {.struct_size = sizeof nothing_more};

static uint64_t load_from(HalfstepMachine *machine, uint64_t address)
{
    halfstep_set(machine, HALFSTEP_X0, address);
    return halfstep_evaluate(machine, 0xb9400001) == HALFSTEP_LIMIT /* ldr w1, [x0] */
               ? halfstep_get(machine, HALFSTEP_X0 + 1)
               : UINT64_MAX;
}

static void the_devices_come_only_with_a_boot(UNUSED void **state)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    size_t size;
    assert_int_equal(load_from(machine, CLOCK), UINT64_MAX);
    assert_true(halfstep_set_interrupt_line(machine, CLOCK_INTERRUPT, false));
    assert_null(halfstep_device_tree(machine, &size));
    HalfstepSnapshot *before = halfstep_snapshot(machine);

    assert_true(halfstep_boot(machine, &nothing_more));
    assert_int_equal(load_from(machine, CLOCK), 1704067200);
    assert_false(halfstep_set_interrupt_line(machine, CLOCK_INTERRUPT, false));
    assert_false(halfstep_restore(machine, before));
    assert_false(halfstep_boot(machine, &nothing_more));
    halfstep_snapshot_free(before);
    halfstep_destroy(machine);
}

static bool read_seven(UNUSED void *context, UNUSED uint64_t offset, UNUSED unsigned size, uint64_t *value)
{
    *value = 7;
    return true;
}

static void a_device_of_the_users_keeps_its_place(UNUSED void **state)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    assert_true(halfstep_add_device(machine, CLOCK, 4, &(HalfstepDevice){.read = read_seven}));
    assert_true(halfstep_boot(machine, &nothing_more));
    assert_int_equal(load_from(machine, CLOCK), 7);
    size_t size;
    const void *tree = halfstep_device_tree(machine, &size);
    assert_int_equal(fdt_check_full(tree, size), 0);
    assert_true(fdt_path_offset(tree, "/pl061") >= 0 && fdt_path_offset(tree, "/pl031") < 0);
    halfstep_destroy(machine);
}

static void a_snapshot_holds_the_flash_and_its_mode(UNUSED void **state)
{
    enum { STORE_X2_TO_X0 = 0xb9000002u, PROGRAM = 0x40, READ_ARRAY = 0xff, READY = 0x800080 };
    static const uint32_t writes[] = {PROGRAM, 1234, READ_ARRAY, PROGRAM, 5678};
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    HalfstepSnapshot *snapshot = NULL;
    assert_true(halfstep_boot(machine, &nothing_more));
    for (size_t i = 0; i < sizeof writes / sizeof *writes; i++) {
        halfstep_set(machine, HALFSTEP_X0, FLASH);
        halfstep_set(machine, HALFSTEP_X0 + 2, writes[i]);
        halfstep_evaluate(machine, STORE_X2_TO_X0);
        if (writes[i] == READ_ARRAY)
            snapshot = halfstep_snapshot(machine);
    }
    assert_int_equal(load_from(machine, FLASH), READY);
    assert_true(halfstep_restore(machine, snapshot));
    assert_int_equal(load_from(machine, FLASH), 1234);
    halfstep_snapshot_free(snapshot);
    halfstep_destroy(machine);
}

static void every_kind_of_loading_is_listed(UNUSED void **state)
{
    static const char text[] = "@100 01 02 03 @200 04\n";
    static const uint64_t expected[][2] = {
        {0x100, 3}, {0x200, 1}, {0x1000, sizeof text - 1}, {0x40080000, sizeof text - 1}};
    char path[] = P_tmpdir "/halfstep-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, text, sizeof text - 1), sizeof text - 1);
    close(file);
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    assert_null(halfstep_loaded_range(machine, 0));
    bool loaded =
        halfstep_load_hex(machine, path, &(HalfstepHexOptions){.struct_size = sizeof(size_t)}, NULL) &&
        halfstep_load_image(machine, path, 0x1000) &&
        halfstep_boot(machine, &(HalfstepBoot){sizeof(HalfstepBoot), .kernel = path});
    unlink(path);
    assert_true(loaded);
    size_t count = sizeof expected / sizeof *expected;
    for (size_t i = 0; i < count; i++) {
        const HalfstepLoadedRange *range = halfstep_loaded_range(machine, i);
        assert_int_equal(range->address, expected[i][0]);
        assert_int_equal(range->size, expected[i][1]);
        assert_false(range->is_read_only);
    }
    assert_null(halfstep_loaded_range(machine, count));
    halfstep_destroy(machine);
}

static void structs_of_other_releases(UNUSED void **state)
{
    enum { GIB = 1 << 30, RAM = 0x40000000 };
    struct {
        HalfstepVirtOptions known;
        uint64_t later;
    } options = {{.struct_size = sizeof options, .memory_size = GIB}, 0};
    char error[200];
    for (int is_older = 0; is_older < 2; is_older++) {
        options.known.struct_size = is_older ? sizeof(size_t) : sizeof options;
        HalfstepMachine *machine = halfstep_create_virt(&options.known, error, sizeof error);
        assert_int_equal(halfstep_get(machine, HALFSTEP_SP), (uint64_t)RAM + (is_older ? GIB / 4 : GIB));
        assert_false(halfstep_boot(machine, &(HalfstepBoot){0}));
        halfstep_destroy(machine);
    }
    options.known.struct_size = sizeof options;
    options.later = 1;
    assert_null(halfstep_create_virt(&options.known, error, sizeof error));
    assert_non_null(strstr(error, "later release"));
}

static void the_bare_board_cannot_boot(UNUSED void **state)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
    assert_false(halfstep_boot(machine, &nothing_more));
    halfstep_destroy(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_devices_come_only_with_a_boot),
        cmocka_unit_test(a_device_of_the_users_keeps_its_place),
        cmocka_unit_test(a_snapshot_holds_the_flash_and_its_mode),
        cmocka_unit_test(every_kind_of_loading_is_listed),
        cmocka_unit_test(structs_of_other_releases),
        cmocka_unit_test(the_bare_board_cannot_boot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
