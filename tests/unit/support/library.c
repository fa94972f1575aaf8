#include "tests/unit/support/library.h"

HalfstepMachine *machine_running(const uint32_t *words, size_t size)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_VIRT);
    if (!machine || !halfstep_write_memory(machine, CODE, words, size)) {
        halfstep_destroy(machine);
        return NULL;
    }
    halfstep_reset(machine, HALFSTEP_A64, CODE);
    return machine;
}

void set_register(HalfstepMachine *machine, const char *name, uint64_t value)
{
    HalfstepRegister found;
    assert_true(halfstep_find_register(machine, name, &found) && halfstep_set(machine, found.id, value));
}

HalfstepMachine *machine_with_workload(uint64_t seed, uint64_t sink)
{
    static const uint32_t loop[] = {
        0x3dc00001, /* ldr q1, [x0] */
        0x3dc00402, /* ldr q2, [x0, #16] */
        0x4e420c20, /* fmla v0.8h, v1.8h, v2.8h */
        0x4e22cc23, /* fmla v3.4s, v1.4s, v2.4s */
        0x1e621824, /* fdiv d4, d1, d2 */
        0x1e220825, /* fmul s5, s1, s2 */
        0x1ee22826, /* fadd h6, h1, h2 */
        0x4ee484e7, /* add v7.2d, v7.2d, v4.2d */
        0x4ee584e7, /* add v7.2d, v7.2d, v5.2d */
        0x4ee684e7, /* add v7.2d, v7.2d, v6.2d */
        0x4ee084e7, /* add v7.2d, v7.2d, v0.2d */
        0x4ee384e7, /* add v7.2d, v7.2d, v3.2d */
        0xf9000060, /* str x0, [x3] */
        0x91008000, /* add x0, x0, #32 */
        0x17fffff2, /* b CODE */
    };
    HalfstepMachine *machine = machine_running(loop, sizeof loop);
    for (unsigned i = 0; machine && i < 4 * WORKLOAD_ROUNDS; i++) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        /* Below 2 in every format, so that the sums stay finite; one in eight has subnormal lanes. */
        uint64_t lanes = (seed ^ seed >> 29) & (seed >> 61 ? 0xbfffbfffbfffbfff : 0x800f83ff807f83ff);
        halfstep_write_memory(machine, DATA + 8 * i, &lanes, sizeof lanes);
    }
    if (machine) {
        halfstep_set(machine, HALFSTEP_X0, DATA);
        halfstep_set(machine, HALFSTEP_X0 + 3, sink);
    }
    return machine;
}

uint64_t workload_digest(HalfstepMachine *machine)
{
    uint64_t sums[2] = {0};
    halfstep_read_register(machine, (HalfstepRegister){HALFSTEP_V0 + 7, 0, sizeof sums}, sums);
    return sums[0] * 31 + sums[1] + halfstep_get(machine, HALFSTEP_FPSR);
}
