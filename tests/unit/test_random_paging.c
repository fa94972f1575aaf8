/* Random kernels that rewrite their tables, switch address spaces and change privilege, with or without
 * TLBIs. Each must end in blocks as it does in single steps, which walk the tables at every access. */
#include <string.h>

#include "isa/system/mmu/tlb.h"
#include "sim/core/machine.h"
#include "tests/unit/support/library.h"

enum { SEEDS = 120, ACTIONS = 60, STEPS = 4000, VECTORS = CODE + 0x2000 };
/* The tables and the frames that they map are in RAM that is mapped to itself. */
enum {
    TABLES = 0x40200000,
    FRAMES = TABLES + 0x10000,
    FRAME_COUNT = 4,
    ARENA_BYTES = 0x10000 + FRAME_COUNT * 0x1000
};

typedef struct Kernel {
    uint64_t random;
    bool aarch32;
    uint32_t code[0x3000 / 4];
    unsigned length;
    uint8_t arena[ARENA_BYTES];
    uint64_t windows[4]; /* the addresses that this kernel uses */
} Kernel;

static unsigned below(Kernel *k, unsigned limit)
{
    k->random = k->random * 6364136223846793005 + 1442695040888963407;
    return (k->random >> 33) % limit;
}

#define ONE_OF(k, ...)                            \
    ({                                            \
        const uint64_t choices[] = {__VA_ARGS__}; \
        choices[below(k, COUNT(choices))];        \
    })

static void emit(Kernel *k, uint32_t word)
{
    k->code[k->length++] = word;
}

/* MOVZ and MOVK, or MOVW and MOVT. */
static void emit_constant(Kernel *k, unsigned reg, uint64_t value)
{
    for (unsigned i = 0; i < (k->aarch32 ? 2 : 4); i++) {
        uint32_t half = (uint16_t)(value >> 16 * i);
        emit(k, k->aarch32 ? 0xe3000000 | i << 22 | half >> 12 << 16 | reg << 12 | (half & 0xfff)
                           : (i ? 0xf2800000 : 0xd2800000) | i << 21 | half << 5 | reg);
    }
}

/* An instruction whose operand is register 2. What it leaves in register 3 is folded into register 0. */
static void emit_with(Kernel *k, uint32_t word, uint64_t operand)
{
    emit_constant(k, 2, operand);
    emit(k, word);
    emit(k, k->aarch32 ? 0xe02303e0 : 0xcac01c60);
}

static void emit_store(Kernel *k, uint64_t address, uint64_t value, unsigned size)
{
    emit_constant(k, 3, value);
    emit_with(k, k->aarch32 ? 0xe5823000 : size == 8 ? 0xf9000043 : 0xb9000043, address);
}

static void put(Kernel *k, uint64_t address, uint64_t value, unsigned size)
{
    memcpy(k->arena + (address - TABLES), &value, size);
}

static uint64_t any_frame(Kernel *k)
{
    return FRAMES + 0x1000 * below(k, FRAME_COUNT);
}

static uint64_t any_window(Kernel *k)
{
    return k->windows[below(k, COUNT(k->windows))];
}

/* Each frame starts with a function, and has data after that. Some accesses run into the next page. */
static uint64_t any_data(Kernel *k)
{
    return any_window(k) + ONE_OF(k, 0x800, 0x800, 0x808, 0x803, 0xff8, 0xffe);
}

/* ADD of a constant to register 0. */
static uint32_t any_addition(Kernel *k)
{
    return k->aarch32 ? 0xe2800000 | below(k, 256) : 0x91000000 | below(k, 256) << 10;
}

typedef struct Descriptor {
    uint64_t address, value;
} Descriptor;

/* ---- AArch64: four roots, and then three tables for each of the next levels. */

enum { ROOTS = 4, LEVEL_2 = TABLES + 0x4000, LEVEL_3 = TABLES + 0x8000, KERNEL_LEVEL_2 = TABLES + 0xc000 };

static Descriptor any_long_descriptor(Kernel *k)
{
    /* Every AP, and now and then PXN, UXN or no access flag. */
    uint64_t leaf =
        below(k, 4) << 6 | ONE_OF(k, 0x400, 0x400, 0x400, 0x400, 0x400, 0, 0x400 | UINT64_C(3) << 53);
    uint64_t valid = below(k, 10) ? UINT64_MAX : 0, other = 0x1000 * below(k, 3), own = 0x1000 * below(k, 3);
    switch (below(k, 4)) {
    case 0:
        return (Descriptor){TABLES + 0x1000 * below(k, ROOTS) + 8 * ONE_OF(k, 2, 3, 6, 510, 511),
                            (LEVEL_2 + other + 3) & valid};
    case 1:
        return (Descriptor){LEVEL_2 + own + 8 * ONE_OF(k, 0, 511),
                            (below(k, 6) ? LEVEL_3 + other + 3 : (TABLES + 0x200000) | leaf | 1) & valid};
    default: return (Descriptor){LEVEL_3 + own + 8 * ONE_OF(k, 0, 1, 511), (any_frame(k) | leaf | 3) & valid};
    }
}

static void emit_a64_action(Kernel *k)
{
    Descriptor descriptor = any_long_descriptor(k);
    uint64_t root = (TABLES + 0x1000 * below(k, ROOTS)) | (uint64_t)below(k, 2) << 48;
    switch (below(k, 16)) {
    case 0 ... 5: /* ldr, ldtr, ldp, str, sttr, dc civac, dc ivac */
        return emit_with(k,
                         ONE_OF(k, 0xf9400043, 0xf9400043, 0xf8400843, 0xa9401043, 0xf9000040, 0xf8000840,
                                0xd50b7e22, 0xd5087622),
                         any_data(k));
    case 6 ... 7: return emit_with(k, 0xd63f0040, any_window(k)); /* blr */
    case 8 ... 9: return emit_store(k, descriptor.address, descriptor.value, 8);
    case 10: return emit_store(k, below(k, 2) ? any_frame(k) : any_window(k), any_addition(k), 4);
    case 11: return emit_with(k, ONE_OF(k, 0xd5182002, 0xd5182022), root); /* msr ttbr0_el1, ttbr1_el1 */
    case 12: /* msr pan, uao and spsel, each to 0 and to 1; tlbi vmalle1 */
        return emit(
            k, ONE_OF(k, 0xd500409f, 0xd500419f, 0xd500407f, 0xd500417f, 0xd50040bf, 0xd50041bf, 0xd508871f));
    case 13: /* msr tpidr_el1, daif; mrs tpidr_el1, sp_el0, ctr_el0, dczid_el0, daif */
        return emit_with(
            k, ONE_OF(k, 0xd518d080, 0xd51b4220, 0xd538d083, 0xd5384103, 0xd53b0023, 0xd53b00e3, 0xd53b4223),
            0);
    case 14: /* msr sctlr_el1, with or without A, UMA, DZE, UCT, SPAN and UCI */
        return emit_with(k, 0xd5181002, 0x450831 | ONE_OF(k, 0, 2, 0x200, 0x800000, 0x480c200));
    default: return emit(k, 0xd4000001); /* svc */
    }
}

static void make_a64_kernel(Kernel *k)
{
    /* An SVC goes from EL1 to EL0 or back. A call that faults returns, and any other fault is skipped. */
    static const uint32_t handler[] = {
        0xd5385209, /* mrs x9, esr_el1 */
        0xcac01d20, /* eor x0, x9, x0, ror #7 */
        0xd538402a, /* mrs x10, elr_el1 */
        0xd35afd29, /* lsr x9, x9, #26 */
        0xf100553f, /* cmp x9, #0x15 */
        0x540000c1, /* b.ne 1f */
        0xd5384009, /* mrs x9, spsr_el1 */
        0x927ff929, /* and x9, x9, #~1 */
        0xd27e0129, /* eor x9, x9, #4 */
        0xd5184009, /* msr spsr_el1, x9 */
        0xd69f03e0, /* eret */
        0x9100114a, /* 1: add x10, x10, #4 */
        0xd341fd29, /* lsr x9, x9, #1 */
        0xf100413f, /* cmp x9, #0x10 */
        0x9a8a03ca, /* csel x10, x30, x10, eq */
        0xd518402a, /* msr elr_el1, x10 */
        0xd69f03e0, /* eret */
    };
    for (unsigned offset = 0; offset <= 0x400; offset += 0x200)
        memcpy((char *)k->code + (VECTORS - CODE) + offset, handler, sizeof handler);
    for (unsigned i = 0; i < ROOTS; i++)
        put(k, TABLES + 0x1000 * i + 8, KERNEL_LEVEL_2 + 3, 8);
    put(k, KERNEL_LEVEL_2, CODE | 0x4c1, 8);
    put(k, KERNEL_LEVEL_2 + 8, TABLES | 0x401, 8);
    for (unsigned i = 0; i < 300; i++) {
        Descriptor descriptor = any_long_descriptor(k);
        put(k, descriptor.address, descriptor.value, 8);
    }
    /* Neighbours, pages 4 GiB apart, the last page of 4 GiB, tags, both halves of the address space, and
     * its top 4 GiB. */
    for (unsigned i = 0; i < COUNT(k->windows); i++)
        k->windows[i] = ONE_OF(k, 0x80000000, 0x80001000, 0x180000000, 0xfffff000) |
                        ONE_OF(k, 0, 0, 0, 0xffffff8000000000, 0xffffffff00000000, 0xffffffff00000000,
                               0x5a00000000000000);
    for (unsigned i = 0; i < ACTIONS; i++)
        emit_a64_action(k);
    emit(k, 0x14000000 | (-k->length & 0x3ffffff));
}

/* ---- AArch32: two roots of short descriptors, and four second-level tables that share a page. */

enum { SMALL_TABLES = TABLES + 0x8000 };

static Descriptor any_short_descriptor(Kernel *k)
{
    uint32_t ap = 1 + below(k, 3), domain = below(k, 3) << 5, valid = below(k, 10) ? UINT32_MAX : 0;
    uint32_t table = SMALL_TABLES + 0x400 * below(k, 4);
    if (below(k, 3))
        return (Descriptor){table + 4 * ONE_OF(k, 0, 1, 255),
                            (any_frame(k) | !below(k, 4) << 9 | ap << 4 | 0xe) & valid};
    return (Descriptor){TABLES + 0x4000 * below(k, 2) + 4 * ONE_OF(k, 0x800, 0x801, 0xfff),
                        (domain | (below(k, 6) ? table | 1 : (TABLES + 0x200000) | ap << 10 | 0xe)) & valid};
}

static void emit_a32_action(Kernel *k)
{
    Descriptor descriptor = any_short_descriptor(k);
    switch (below(k, 16)) {
    case 0 ... 4: /* ldr, ldrt, str, strt, dccimvac */
        return emit_with(k, ONE_OF(k, 0xe5923000, 0xe5923000, 0xe4b23000, 0xe5820000, 0xe4a20000, 0xee072f3e),
                         any_data(k));
    case 5 ... 6:
        emit_constant(k, 2, any_window(k));
        emit(k, 0xe1a0b00f);        /* mov r11, pc */
        return emit(k, 0xe12fff12); /* bx r2 */
    case 7 ... 8: return emit_store(k, descriptor.address, descriptor.value, 4);
    case 9: return emit_store(k, below(k, 2) ? any_frame(k) : any_window(k), any_addition(k), 4);
    case 10: return emit_with(k, 0xee022f10, TABLES + 0x4000 * below(k, 2)); /* TTBR0 */
    case 11:
        return emit_with(k, 0xee032f10, 1 | ONE_OF(k, 0, 1, 1, 3) << 2 | ONE_OF(k, 0, 1, 3) << 4); /* DACR */
    case 12: /* setpan #0 and #1, tlbiall, mrs apsr, msr cpsr_c, and TPIDRPRW both ways */
        return emit_with(
            k, ONE_OF(k, 0xf1100000, 0xf1100200, 0xee082f17, 0xe10f3000, 0xe121f002, 0xee0d0f90, 0xee1d3f90),
            0x1f | below(k, 4) << 6);
    case 13 ... 14:
        emit(k, ONE_OF(k, 0xf1020013, 0xf1020011));                   /* cps to Supervisor or FIQ mode */
        emit_with(k, ONE_OF(k, 0xe8c27101, 0xe8d27108), any_data(k)); /* stm and ldm of r8, r12, sp, lr ^ */
        return emit(k, 0xf102001f);
    default: return emit(k, 0xef000000); /* svc */
    }
}

static void make_a32_kernel(Kernel *k)
{
    /* An SVC goes from System mode to User mode or back. */
    static const uint32_t vectors[] = {
        0,          /* reset */
        0xe1b0f00e, /* undefined: movs pc, lr */
        0xea000003, /* SVC: b 1f */
        0xe1b0f00b, /* prefetch abort: movs pc, r11 */
        0xee159f10, /* data abort: mrc p15, 0, r9, c5, c0, 0 */
        0xe02903e0, /* eor r0, r9, r0, ror #7 */
        0xe25ef004, /* subs pc, lr, #4 */
        0xe14f9000, /* 1: mrs r9, spsr */
        0xe229900f, /* eor r9, r9, #15 */
        0xe16ff009, /* msr spsr_fsxc, r9 */
        0xe1b0f00e, /* movs pc, lr */
    };
    memcpy((char *)k->code + (VECTORS - CODE), vectors, sizeof vectors);
    for (unsigned root = TABLES; root < SMALL_TABLES; root += 0x4000) {
        put(k, root + 4 * (CODE >> 20), CODE | 0x8c0e, 4);
        put(k, root + 4 * (TABLES >> 20), TABLES | 0x40e, 4);
    }
    for (unsigned i = 0; i < 150; i++) {
        Descriptor descriptor = any_short_descriptor(k);
        put(k, descriptor.address, descriptor.value, 4);
    }
    for (unsigned i = 0; i < COUNT(k->windows); i++)
        k->windows[i] = ONE_OF(k, 0x80000000, 0x80001000, 0x80100000, 0xfffff000);
    for (unsigned i = 0; i < ACTIONS; i++)
        emit_a32_action(k);
    emit(k, 0xea000000 | (-(k->length + 2) & 0xffffff));
}

/* ---- Running them */

static HalfstepMachine *machine_for(const Kernel *k, unsigned seed)
{
    HalfstepMachine *machine = machine_running(k->code, sizeof k->code);
    assert_true(halfstep_write_memory(machine, TABLES, k->arena, sizeof k->arena));
    halfstep_set_strict(machine, seed % 8 == 0);
    if (k->aarch32) {
        halfstep_reset(machine, HALFSTEP_A32, CODE);
        assert_true(halfstep_set(machine, HALFSTEP_PSTATE, 0x1df));
        set_register(machine, "vbar", VECTORS);
        set_register(machine, "ttbr0", TABLES);
        set_register(machine, "dacr", 0x15);
        set_register(machine, "sctlr", 0xc50839);
    } else {
        set_register(machine, "vbar_el1", VECTORS | (seed & 2 ? 0xffffff8000000000 : 0));
        set_register(machine, "ttbr0_el1", TABLES);
        set_register(machine, "ttbr1_el1", TABLES + 0x1000);
        set_register(machine, "tcr_el1", 0x2280190019); /* 39 bits in each half, and TBI0 */
        set_register(machine, "mair_el1", 0xff);
        set_register(machine, "sctlr_el1", 0xc50831);
    }
    return machine;
}

static void compare_blocks_with_steps(bool aarch32)
{
    static Kernel kernel;
    static uint8_t arenas[2][ARENA_BYTES];
    uint64_t steps = 0, slow_path_steps = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        Kernel *k = memset(&kernel, 0, sizeof kernel);
        k->random = seed;
        k->aarch32 = aarch32;
        for (unsigned frame = FRAMES; frame < TABLES + ARENA_BYTES; frame += 0x1000) {
            put(k, frame, any_addition(k), 4);
            put(k, frame + 4, aarch32 ? 0xe12fff1b : 0xd65f03c0, 4); /* bx r11, ret */
            put(k, frame + 0x800, k->random, 8);
        }
        (aarch32 ? make_a32_kernel : make_a64_kernel)(k);
        HalfstepMachine *stepped = machine_for(k, seed), *run = machine_for(k, seed);
        run->cpu.tlb.flatness.has_ended = seed % 5 != 0;
        if (seed & 1)
            run->stitching = stitch_policy(0);
        HalfstepStop stop = HALFSTEP_LIMIT;
        for (unsigned i = 0; i < STEPS && stop == HALFSTEP_LIMIT; i++) {
            tlb_flush(&stepped->cpu); /* or its fetches would go through the TLB */
            stop = halfstep_step(stepped);
        }
        const Cpu *expected = &stepped->cpu, *actual = &run->cpu;
        if (halfstep_run(run, STEPS) != stop || actual->steps != expected->steps ||
            actual->regs.pc != expected->regs.pc || actual->sys.pstate != expected->sys.pstate ||
            memcmp(actual->regs.x, expected->regs.x, (aarch32 ? REG_PC32 : REG_ZERO) * sizeof(uint64_t)) !=
                0 ||
            memcmp(actual->sys.reg, expected->sys.reg, sizeof actual->sys.reg) != 0)
            fail_msg("the processors differ for seed %u", seed);
        assert_true(memory_read(stepped, TABLES, arenas[0], ARENA_BYTES) &&
                    memory_read(run, TABLES, arenas[1], ARENA_BYTES));
        assert_memory_equal(arenas[0], arenas[1], ARENA_BYTES);
        steps += actual->steps;
        slow_path_steps += run->slow_path_steps;
        halfstep_destroy(stepped);
        halfstep_destroy(run);
    }
    /* Most kernels ran to the end, and mostly in blocks. */
    assert_in_range(steps, SEEDS * STEPS / 4 * 3, SEEDS * STEPS);
    assert_in_range(slow_path_steps, 1, steps / 4);
}

static void aarch64_kernels_run_as_they_step(void **state __attribute__((unused)))
{
    compare_blocks_with_steps(false);
}

static void aarch32_kernels_run_as_they_step(void **state __attribute__((unused)))
{
    compare_blocks_with_steps(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aarch64_kernels_run_as_they_step),
        cmocka_unit_test(aarch32_kernels_run_as_they_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
