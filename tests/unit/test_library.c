/* The library as its users see it: through halfstep.h and its topic headers alone. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "halfstep/debug.h"
#include "tests/unit/support/library.h"

#define UNUSED __attribute__((unused))

static const uint32_t count_for_ever[] = {0x91000442 /* add x2, x2, #1 */, 0x17ffffff /* b CODE */};
static const uint32_t use_device[] = {
    0xf9000062, /* str x2, [x3] */
    0xb9400864, /* ldr w4, [x3, #8] */
    0x39000462, /* strb w2, [x3, #1] */
};
enum { FMADD_H0_H1_H2_H3 = 0x1fc20c20, X2 = HALFSTEP_X0 + 2, X3, X4, INEXACT = 0x10 };

static void assert_error(HalfstepMachine *machine, bool succeeded, const char *part)
{
    assert_false(succeeded);
    if (!strstr(halfstep_error(machine), part))
        fail_msg("\"%s\" does not mention \"%s\"", halfstep_error(machine), part);
}

static void a_run_takes_exactly_its_steps(void **state UNUSED)
{
    HalfstepMachine *machine = machine_running(count_for_ever, sizeof count_for_ever);
    uint64_t total = 0;
    for (uint64_t steps = 0; steps < 20000; steps = 3 * steps + 1) {
        assert_int_equal(halfstep_run(machine, steps), HALFSTEP_LIMIT);
        total += steps;
        assert_int_equal(halfstep_step_count(machine), total);
        assert_int_equal(halfstep_get(machine, X2), (total + 1) / 2);
        assert_int_equal(halfstep_get(machine, HALFSTEP_PC), CODE + total % 2 * 4);
    }
    halfstep_destroy(machine);
}

static bool keep_output(void *context, const void *bytes, size_t size)
{
    strncat(context, bytes, size);
    return true;
}

static void an_image_loads_prints_and_exits(void **state UNUSED)
{
    static const uint32_t image[] = {
        0xd2800080, /* mov x0, #SYS_WRITE0 */
        0x100000e1, /* adr x1, text */
        0xd45e0000, /* hlt #0xf000 */
        0xd2800300, /* mov x0, #SYS_EXIT */
        0x100000c1, /* adr x1, reason */
        0xd45e0000, /* hlt #0xf000 */
        [8] = 'h' | 'i' << 8, [10] = 0x20026, [12] = 42, [13] = 0,
    };
    char path[] = "/tmp/halfstep-image-XXXXXX", output[8] = "";
    int file = mkstemp(path);
    assert_int_equal(write(file, image, sizeof image), sizeof image);
    close(file);
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    halfstep_set_console(machine, &(HalfstepConsole){.context = output, .write = keep_output});
    bool loaded_as_elf = halfstep_load_elf(machine, path),
         loaded = halfstep_load_image(machine, path, 0x8000);
    unlink(path);
    assert_error(machine, loaded_as_elf, "ELF");
    assert_true(loaded);
    halfstep_reset(machine, HALFSTEP_A64, 0x8000);
    for (int again = 0; again < 2; again++) {
        assert_int_equal(halfstep_run(machine, HALFSTEP_FOREVER), HALFSTEP_EXITED);
        assert_int_equal(halfstep_exit_status(machine), 42);
        assert_string_equal(output, "hi");
    }
    halfstep_destroy(machine);
}

static void registers_are_slices_of_one_another(void **state UNUSED)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
    HalfstepRegister reg;
    uint32_t word = 0x12345678;
    assert_true(halfstep_set(machine, X3, UINT64_MAX));
    assert_true(halfstep_find_register(machine, "W3", &reg) && halfstep_write_register(machine, reg, &word));
    assert_int_equal(halfstep_get(machine, X3), 0xffffffff12345678);

    halfstep_reset(machine, HALFSTEP_T32, 0);
    assert_int_equal(halfstep_isa(machine), HALFSTEP_T32);
    assert_true(halfstep_find_register(machine, "s7", &reg) && halfstep_write_register(machine, reg, &word));
    uint32_t q1[4];
    assert_true(halfstep_find_register(machine, "q1", &reg) && halfstep_read_register(machine, reg, q1));
    assert_memory_equal(q1, ((uint32_t[]){0, 0, 0, word}), sizeof q1);
    assert_string_equal(halfstep_register_name(machine, reg.id), "q1");
    halfstep_destroy(machine);
}

static void writing_code_replaces_what_has_run(void **state UNUSED)
{
    HalfstepMachine *machine = machine_running(count_for_ever, sizeof count_for_ever);
    uint32_t add_two = 0x91000842, read = 0;
    halfstep_run(machine, 2000);
    assert_true(halfstep_write_memory(machine, CODE, &add_two, sizeof add_two));
    assert_true(halfstep_read_memory(machine, CODE, &read, sizeof read));
    assert_int_equal(read, add_two);
    halfstep_run(machine, 2000);
    assert_int_equal(halfstep_get(machine, X2), 3000);
    halfstep_destroy(machine);
}

static bool log_read(void *context, uint64_t offset, unsigned size, uint64_t *value)
{
    fprintf(context, "read %u at %u; ", size, (unsigned)offset);
    *value = 0xaaaaaaaabbbbbbbb; /* wider than the access */
    return true;
}

static bool log_write(void *context, uint64_t offset, unsigned size, uint64_t value)
{
    fprintf(context, "write %u at %u: %llx; ", size, (unsigned)offset, (unsigned long long)value);
    return size != 1;
}

static void a_device_sees_each_access_once_and_may_refuse(void **state UNUSED)
{
    HalfstepMachine *machine = machine_running(use_device, sizeof use_device);
    char log[200] = "";
    FILE *stream = fmemopen(log, sizeof log, "w");
    assert_true(halfstep_add_device(machine, DEVICE, 16, &(HalfstepDevice){stream, log_read, log_write}));
    halfstep_set(machine, X2, 0x1122334455667788);
    halfstep_set(machine, X3, DEVICE);
    assert_int_equal(halfstep_run(machine, HALFSTEP_FOREVER), HALFSTEP_STUCK);
    assert_int_equal(halfstep_get(machine, HALFSTEP_PC), CODE + 8);
    assert_int_equal(halfstep_get(machine, X4), 0xbbbbbbbb);
    assert_false(halfstep_read_memory(machine, DEVICE, log, 1));
    fclose(stream);
    assert_string_equal(log, "write 8 at 0: 1122334455667788; read 4 at 8; write 1 at 1: 88; ");
    halfstep_destroy(machine);
}

static bool stop_at_fifth_add(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    unsigned position = (*(unsigned *)context)++ % 2;
    assert_int_equal(step->address, CODE + 4 * position);
    assert_int_equal(step->opcode, count_for_ever[position]);
    assert_int_equal(step->branched, position);
    assert_int_equal(step->general_written, position ? 0 : 1 << X2);
    return halfstep_get(machine, X2) < 5;
}

static void an_observer_sees_every_step_and_can_end_the_run(void **state UNUSED)
{
    HalfstepMachine *machine = machine_running(count_for_ever, sizeof count_for_ever);
    unsigned seen = 0;
    halfstep_set_observer(machine, stop_at_fifth_add, &seen);
    assert_int_equal(halfstep_run(machine, HALFSTEP_FOREVER), HALFSTEP_INTERRUPTED);
    halfstep_set_observer(machine, NULL, NULL);
    assert_int_equal(halfstep_run(machine, 1000), HALFSTEP_LIMIT);
    assert_int_equal(seen, 9);
    halfstep_destroy(machine);
}

static void a_step_describes_its_accesses(void **state UNUSED)
{
    HalfstepMachine *machine = machine_running(use_device, sizeof use_device);
    halfstep_set(machine, X2, 77);
    halfstep_set(machine, X3, DATA);
    assert_int_equal(halfstep_step(machine), HALFSTEP_LIMIT);
    const HalfstepStep *step = halfstep_last_step(machine);
    assert_int_equal(step->general_read, 1 << X2 | 1 << X3);
    assert_int_equal(step->access_count, 1);
    assert_true(step->accesses->is_write && !step->accesses->is_device && step->accesses->size == 8);
    assert_int_equal(step->accesses->address, DATA);
    assert_int_equal(step->accesses->value, 77);
    halfstep_destroy(machine);
}

static void an_opcode_is_evaluated_without_being_in_memory(void **state UNUSED)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
    halfstep_set(machine, HALFSTEP_V0 + 1, 0x3c02);
    halfstep_set(machine, HALFSTEP_V0 + 2, 0x3d00);
    halfstep_set(machine, HALFSTEP_V0 + 3, 0x0001);
    assert_int_equal(halfstep_evaluate(machine, FMADD_H0_H1_H2_H3), HALFSTEP_LIMIT);
    assert_int_equal(halfstep_get(machine, HALFSTEP_V0), 0x3d03);
    assert_int_equal(halfstep_last_step(machine)->fp_raised, INEXACT);
    assert_int_equal(halfstep_get(machine, HALFSTEP_PC), 4);

    assert_true(halfstep_set_cpu(machine, "cortex-a53"));
    halfstep_evaluate(machine, FMADD_H0_H1_H2_H3);
    assert_string_equal(halfstep_last_step(machine)->exception, "Undefined");
    halfstep_destroy(machine);
}

static void a_snapshot_repeats_a_run_here_and_in_another_machine(void **state UNUSED)
{
    enum { SINK = DATA - 8, HALF = WORKLOAD_STEPS / 2 };
    HalfstepMachine *machines[] = {machine_with_workload(1, SINK), machine_with_workload(2, SINK)};
    uint64_t stored, restored;
    halfstep_run(machines[0], HALF);
    assert_true(halfstep_read_memory(machines[0], SINK, &stored, sizeof stored));
    HalfstepSnapshot *snapshot = halfstep_snapshot(machines[0]);
    halfstep_run(machines[0], HALF);
    uint64_t digest = workload_digest(machines[0]);
    for (int i = 0; i < 2; i++) {
        assert_true(halfstep_restore(machines[i], snapshot));
        assert_int_equal(halfstep_step_count(machines[i]), HALF);
        assert_true(halfstep_read_memory(machines[i], SINK, &restored, sizeof restored));
        assert_int_equal(restored, stored);
        assert_int_equal(halfstep_run(machines[i], HALF), HALFSTEP_LIMIT);
        assert_int_equal(workload_digest(machines[i]), digest);
        assert_true(halfstep_set_cpu(machines[i], "cortex-a53"));
        assert_error(machines[i], halfstep_restore(machines[i], snapshot), "CPU");
        halfstep_destroy(machines[i]);
    }
    halfstep_snapshot_free(snapshot);
}

static void errors_are_returned_and_leave_the_machine_usable(void **state UNUSED)
{
    HalfstepMachine *machine = machine_running(count_for_ever, sizeof count_for_ever);
    HalfstepRegister reg;
    uint8_t bytes[32] = {0};
    assert_error(machine, halfstep_load_elf(machine, "absent.elf"), "absent.elf");
    assert_error(machine, halfstep_load_image(machine, "absent.bin", CODE), "absent.bin");
    assert_error(machine, halfstep_set_fs_root(machine, "absent"), "absent");
    assert_error(machine, halfstep_set_cpu(machine, "z80"), "z80");
    assert_error(machine, halfstep_set_cpu(machine, "cortex-a53+wings"), "wings");
    assert_error(machine, halfstep_add_ram(machine, UINT64_MAX - 4095, 8192), "RAM");
    assert_error(machine, halfstep_add_device(machine, CODE, 4, &(HalfstepDevice){0}), "overlaps");
    assert_error(machine, halfstep_add_device(machine, DEVICE, 0, &(HalfstepDevice){0}), "size");
    assert_error(machine, halfstep_read_memory(machine, 0x1230, bytes, 4), "0x1230");
    assert_error(machine, halfstep_write_memory(machine, 0x4560, bytes, 4), "0x4560");
    assert_error(machine, halfstep_find_register(machine, "x31", &reg), "x31");
    assert_error(machine, halfstep_set(machine, -1, 0), "-1");
    assert_error(machine, halfstep_set(machine, halfstep_register_limit(), 0), "no register");
    assert_error(machine, halfstep_read_register(machine, (HalfstepRegister){HALFSTEP_V0, 8, 16}, bytes),
                 "bytes");
    assert_int_equal(halfstep_run(machine, 10), HALFSTEP_LIMIT);
    assert_int_equal(halfstep_get(machine, X2), 5);
    assert_int_equal(halfstep_evaluate(machine, FMADD_H0_H1_H2_H3), HALFSTEP_LIMIT);
    assert_error(machine, halfstep_evaluate(machine, 0x14000000 /* b . */) != HALFSTEP_STUCK, "itself");
    halfstep_destroy(machine);
    halfstep_destroy(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_takes_exactly_its_steps),
        cmocka_unit_test(an_image_loads_prints_and_exits),
        cmocka_unit_test(registers_are_slices_of_one_another),
        cmocka_unit_test(writing_code_replaces_what_has_run),
        cmocka_unit_test(a_device_sees_each_access_once_and_may_refuse),
        cmocka_unit_test(an_observer_sees_every_step_and_can_end_the_run),
        cmocka_unit_test(a_step_describes_its_accesses),
        cmocka_unit_test(an_opcode_is_evaluated_without_being_in_memory),
        cmocka_unit_test(a_snapshot_repeats_a_run_here_and_in_another_machine),
        cmocka_unit_test(errors_are_returned_and_leave_the_machine_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
