#include "tests/fuzz/scene.h"

#include "isa/system/control.h"
#include "isa/system/mmu/tlb.h"
#include "isa/system/pstate.h"
#include "isa/system/registers/registers.h"
#include "sim/core/machine.h"

/* Parts with different permissions are a 64 KiB granule apart. ALIAS maps them all a second time. */
enum { CODE = 0x40000000, VECTORS = 0x40010000, DATA = 0x40020000, MAPPED_END = 0x40030000 };
enum { TABLES = 0x40100000, TABLE_SPACING = 0x10000, GIC = 0x08000000, UART = 0x09000000 };
enum { CODE_BYTES = 2 * PAGE_BYTES, VECTOR_SPACING = 0x800, MAX_DESCRIPTORS = 64 };
#define ALIAS UINT64_C(0x80000000)

typedef struct Scenario {
    HalfstepMachine *machine;
    uint64_t *reg; /* the system registers */
    HalfstepIsa isa;
    unsigned el, highest_el;
    unsigned aarch32_levels; /* the levels below this use AArch32 */
    uint64_t random;
    uint64_t descriptors[MAX_DESCRIPTORS]; /* their addresses */
    unsigned descriptor_count, descriptor_bytes;
} Scenario;

static uint64_t draw(Scenario *scene)
{
    scene->random = scene->random * 6364136223846793005 + 1442695040888963407;
    return scene->random ^ scene->random >> 32;
}

static void put(const Scenario *scene, uint64_t physical, const void *bytes, size_t size)
{
    require(memory_write(scene->machine, physical, bytes, size), "the scene lies in RAM");
}

/* ---- Levels and vectors */

static void enter_level(Scenario *scene, Input *input)
{
    static const char *const models[] = {"max", "max", "max", "cortex-a53", "cortex-a55+nofp16"};
    static const uint8_t el1_modes[] = {MODE_SVC, MODE_FIQ, MODE_IRQ, MODE_ABT, MODE_UND, MODE_SYS};
    HalfstepMachine *machine = scene->machine;
    HalfstepReset reset = choose(input, HALFSTEP_RESET_EL3 + 1);
    unsigned highest = scene->highest_el = reset < HALFSTEP_RESET_EL2 ? 1 : reset;
    unsigned el = scene->el = choose(input, highest + 1), above = choose(input, highest - el + 1);
    unsigned narrow = scene->aarch32_levels = scene->isa == HALFSTEP_A64 ? 0 : el + 1 + above;
    halfstep_set_cpu(machine, models[choose(input, COUNT(models))]);
    halfstep_set_reset(machine, reset);
    halfstep_reset(machine, narrow > highest ? HALFSTEP_A32 : HALFSTEP_A64, 0);

    unsigned variant = take(input, 1);
    bool non_secure = highest < 3 || el == 2 || (el < 2 && variant & 0x80);
    if (highest == 3)
        scene->reg[SYS_SCR_EL3] |=
            non_secure << SCR_NS | 1 << SCR_HCE | (narrow <= 1u + non_secure) << SCR_RW;
    if (highest >= 2)
        scene->reg[SYS_HCR_EL2] |= (uint64_t)(narrow <= 1) << HCR_RW;
    const unsigned aarch32_modes[] = {MODE_USR, el1_modes[variant % COUNT(el1_modes)], MODE_HYP, MODE_MON};
    unsigned mode = scene->isa == HALFSTEP_A64
                        ? el << 2 | (el && variant % 4)
                        : aarch32_modes[el] | (scene->isa == HALFSTEP_T32 ? PSTATE_T : 0);
    require(halfstep_set(machine, HALFSTEP_PSTATE, mode | (draw(scene) & 0xf0000000)), "mode %x exists",
            mode);
    halfstep_set(machine, HALFSTEP_PC, CODE + PAGE_BYTES - 64);
}

/* Each handler goes on after the instruction that faulted, and back in the code if that has been left. */
static void install_vectors(Scenario *scene, unsigned el)
{
    enum { AARCH32_VECTORS_BYTES = 32, AARCH64_VECTOR_BYTES = 0x80 };
    const uint32_t level = (uint32_t[]){0, 0, 4, 6}[el] << 16;
    const uint32_t aarch64[] = {
        0xd538403c | level, /* mrs x28, elr_elN */
        0x9100139c,         /* add x28, x28, #4 */
        0x927e2b9c,         /* and x28, x28, #0x1ffc */
        0xb262039c,         /* orr x28, x28, #CODE */
        0xd518403c | level, /* msr elr_elN, x28 */
        0xd69f03e0,         /* eret */
    };
    static const uint32_t aarch32[] = {
        0xe7ece05e, /* ubfx lr, lr, #0, #13 */
        0xe38ee101, /* orr lr, lr, #CODE */
        0xe1b0f00e, /* movs pc, lr */
    };
    static const uint32_t hyp[] = {
        0xe10ec300, /* mrs r12, elr_hyp */
        0xe28cc004, /* add r12, r12, #4 */
        0xe7ecc05c, /* ubfx r12, r12, #0, #13 */
        0xe38cc101, /* orr r12, r12, #CODE */
        0xe12ef30c, /* msr elr_hyp, r12 */
        0xe160006e, /* eret */
    };
    uint64_t base = VECTORS + el * VECTOR_SPACING;
    scene->reg[REGISTER_AT(VBAR, el)] = base;
    /* AArch32's vectors are left as zeros, which do nothing and so lead on to the handler. */
    if (el >= scene->aarch32_levels)
        for (unsigned offset = 0; offset < VECTOR_SPACING; offset += AARCH64_VECTOR_BYTES)
            put(scene, base + offset, aarch64, sizeof aarch64);
    else if (el == 2)
        put(scene, base + AARCH32_VECTORS_BYTES, hyp, sizeof hyp);
    else
        put(scene, base + AARCH32_VECTORS_BYTES, aarch32, sizeof aarch32);
}

static void enable_fp(Scenario *scene)
{
    scene->reg[SYS_CPACR_EL1] = 0xf00000;
    scene->reg[SYS_FPEXC32_EL2] = 1 << 30;
    scene->reg[SYS_NSACR] = 0xc00;
}

static void start_timer(Scenario *scene, unsigned ticks)
{
    enum {
        GICD_CTLR = 0x08000000,
        GICD_ISENABLER = 0x08000100,
        GICC_CTLR = 0x08010000,
        GICC_PMR = 0x08010004
    };
    static const uint32_t writes[][2] = {
        {GICD_CTLR, 1}, {GICD_ISENABLER, ~0u}, {GICC_CTLR, 1}, {GICC_PMR, 0xff}};
    for (size_t i = 0; i < COUNT(writes); i++)
        board_access(&scene->machine->cpu,
                     &(Access){.physical = writes[i][0], .value = writes[i][1], .size = 4, .is_write = true});
    write_system_register(&scene->machine->cpu, SYS_CNTV_CVAL_EL0, ticks);
    write_system_register(&scene->machine->cpu, SYS_CNTV_CTL_EL0, 1);
}

/* ---- Translation tables */

static void put_descriptor(Scenario *scene, uint64_t table, uint64_t index, uint64_t value)
{
    uint64_t address = table + index * scene->descriptor_bytes;
    put(scene, address, &value, scene->descriptor_bytes);
    if (scene->descriptor_count < MAX_DESCRIPTORS)
        scene->descriptors[scene->descriptor_count++] = address;
}

static void build_short_tables(Scenario *scene)
{
    enum { SECTION = 0xc02, TABLE = 1, PAGE = 0x3e };
    scene->descriptor_bytes = 4;
    put_descriptor(scene, TABLES, GIC >> 20, GIC | SECTION);
    put_descriptor(scene, TABLES, UART >> 20, UART | SECTION);
    put_descriptor(scene, TABLES, CODE >> 20, (TABLES + TABLE_SPACING) | TABLE);
    put_descriptor(scene, TABLES, ALIAS >> 20, (TABLES + TABLE_SPACING) | TABLE);
    for (uint64_t page = CODE; page < MAPPED_END; page += PAGE_BYTES)
        if (page % TABLE_SPACING < CODE_BYTES)
            put_descriptor(scene, TABLES + TABLE_SPACING, (page - CODE) / PAGE_BYTES, page | PAGE);
    scene->reg[SYS_DACR32_EL2] = 0x55555555;
}

/* For 32-bit addresses. The last entry of the first table leads back to that table. */
static void build_long_tables(Scenario *scene, unsigned granule_bits)
{
    enum { DEVICE_BLOCK = 0x445, TABLE = 3, PAGE = 0x403, OPEN_TO_EL0 = 0x40 };
    unsigned stride = granule_bits - 3, shift = granule_bits + (31 - granule_bits) / stride * stride;
    uint64_t table = TABLES;
    scene->descriptor_bytes = 8;
    put_descriptor(scene, table, UART >> shift, (UART & ~ones(shift)) | DEVICE_BLOCK);
    put_descriptor(scene, table, ALIAS >> shift, (table + TABLE_SPACING) | TABLE);
    put_descriptor(scene, table, UINT32_MAX >> shift, table | TABLE);
    for (; shift > granule_bits; shift -= stride, table += TABLE_SPACING)
        put_descriptor(scene, table, CODE >> shift & ones(stride), (table + TABLE_SPACING) | TABLE);
    for (uint64_t page = CODE; page < MAPPED_END; page += UINT64_C(1) << granule_bits) {
        bool is_open = page >= DATA || (page < VECTORS && scene->el == 0);
        if (page % TABLE_SPACING < CODE_BYTES)
            put_descriptor(scene, table, page >> shift & ones(stride),
                           page | PAGE | (is_open ? OPEN_TO_EL0 : 0));
    }
}

static void turn_mmu_on(Scenario *scene, unsigned format)
{
    static const unsigned granule_bits[] = {12, 16, 14}; /* by TCR.TG0 */
    unsigned regime = regime_of(&scene->machine->cpu, scene->el), granule = format % COUNT(granule_bits);
    uint64_t *tcr = &scene->reg[REGISTER_AT(TCR, regime)];
    if (!level_uses_aarch32(&scene->machine->cpu, regime)) {
        *tcr = granule << 14 | 32;
        build_long_tables(scene, granule_bits[granule]);
    } else if (regime == 2 || format % 2) {
        *tcr = UINT64_C(1) << TTBCR_EAE;
        build_long_tables(scene, 12);
    } else {
        build_short_tables(scene);
    }
    scene->reg[REGISTER_AT(TTBR0, regime)] = scene->reg[SYS_TTBR1_EL1] = TABLES;
    scene->reg[REGISTER_AT(MAIR, regime)] = 0x04ff;
    scene->reg[REGISTER_AT(SCTLR, regime)] |= 1;
}

/* ---- Registers and memory */

static uint64_t draw_value(Scenario *scene)
{
    /* Accesses near the end of a page are the ones that cross it. */
    uint64_t near = draw(scene) % 128 & (draw(scene) % 4 ? -16 : -1), edge = PAGE_BYTES - 64 + near;
    switch (draw(scene) % 16) {
    case 0: return CODE + edge;
    case 1: return ALIAS + (draw(scene) % 2 ? 0 : DATA - CODE) + edge;
    case 2: return UART + draw(scene) % 0x50;
    case 3: return GIC + (draw(scene) % 2 ? draw(scene) % 0x1000 : 0x10000 + draw(scene) % 0x30);
    case 4:
        return draw(scene) % 2 ? DATA + PAGE_BYTES + edge : virt_board.ram_base + virt_board.ram_size - near;
    case 5: return (UINT64_C(1) << draw(scene) % 64) - draw(scene) % 2;
    case 6: return -(draw(scene) % 16);
    case 7 ... 8: return draw(scene) % 0x40;
    case 9: return draw(scene);
    default: return DATA + edge;
    }
}

static void fill_registers_and_data(Scenario *scene)
{
    uint64_t data[64];
    for (int id = HALFSTEP_X0; id <= HALFSTEP_SP; id++)
        halfstep_set(scene->machine, id, draw_value(scene));
    for (unsigned i = 0; i < COUNT(data); i++)
        data[i] = i % 4 ? draw(scene) : draw_value(scene);
    memcpy(scene->machine->cpu.regs.vector_words, data, sizeof data);
    put(scene, DATA + PAGE_BYTES - sizeof data / 2, data, sizeof data);
    halfstep_set(scene->machine, HALFSTEP_FPCR, draw(scene) % 2 ? 0 : draw(scene));
}

static void edit_descriptor(Scenario *scene, unsigned which, uint64_t kept, uint64_t flipped)
{
    if (!scene->descriptor_count)
        return;
    uint64_t address = scene->descriptors[which % scene->descriptor_count], descriptor = 0;
    memory_read(scene->machine, address, &descriptor, scene->descriptor_bytes);
    descriptor = (descriptor & kept) ^ flipped;
    put(scene, address, &descriptor, scene->descriptor_bytes);
}

static void make_edit(Scenario *scene, Input *input)
{
    static const SystemRegisterId controls[] = {
        SYS_SCTLR_EL1, SYS_SCTLR_EL2, SYS_SCTLR_EL3, SYS_TCR_EL1, SYS_TCR_EL2, SYS_TCR_EL3, SYS_HCR_EL2,
        SYS_SCR_EL3,   SYS_SCTLR,     SYS_HSCTLR,    SYS_TTBCR,   SYS_HTCR,    SYS_HCR,     SYS_SCR,
    };
    HalfstepMachine *machine = scene->machine;
    unsigned kind = choose(input, 7), which = take(input, 2);
    uint64_t value = take(input, 8), one_bit = UINT64_C(1) << value % 64;
    int control = HALFSTEP_SYSTEM + controls[which % COUNT(controls)];
    switch (kind) {
    case 0: halfstep_set(machine, which % (HALFSTEP_FPSCR + 1), value); break;
    case 1: halfstep_set(machine, HALFSTEP_SYSTEM + which % SYS_COUNT, value); break;
    case 2: halfstep_set(machine, control, halfstep_get(machine, control) ^ one_bit); break;
    case 3: halfstep_set(machine, HALFSTEP_PSTATE, halfstep_get(machine, HALFSTEP_PSTATE) ^ one_bit); break;
    case 4: edit_descriptor(scene, which, UINT64_MAX, one_bit); break;
    case 5: edit_descriptor(scene, which, 0, value); break;
    default: edit_descriptor(scene, which, PAGE_BYTES - 1, TABLES + value % 3 * TABLE_SPACING);
    }
}

static uint32_t branch_back(HalfstepIsa isa, uint32_t distance)
{
    if (isa == HALFSTEP_T32)
        return (0xe000 | (-(distance + 4) / 2 & 0x7ff)) * 0x10001u;
    return isa == HALFSTEP_A64 ? 0x14000000 | (-distance / 4 & ones(26))
                               : 0xea000000 | (-(distance + 8) / 4 & ones(24));
}

/* Repeated, so that a short input meets many states and runs across a page boundary. Half of the scenes
 * loop as well, so that blocks are linked, used again and overwritten. */
static void place_code(Scenario *scene, Input code)
{
    uint8_t bytes[CODE_BYTES] = {0};
    size_t size = code.left & (scene->isa == HALFSTEP_T32 ? -2 : -4), first = PAGE_BYTES - 64;
    for (size_t done = 0; size && done < sizeof bytes; done += size)
        memcpy(bytes + done, code.next, size < sizeof bytes - done ? size : sizeof bytes - done);
    if (draw(scene) % 2) {
        uint32_t length = 64 + draw(scene) % 16 * 4, branch = branch_back(scene->isa, length);
        /* Several, because a handler may resume past the first. */
        for (unsigned i = 0; i < 3; i++)
            memcpy(bytes + length + i * sizeof branch, &branch, sizeof branch);
    }
    put(scene, CODE + first, bytes, sizeof bytes - first);
    put(scene, CODE, bytes, first);
}

void set_scene(HalfstepMachine *machine, Input input)
{
    Scenario scene = {.machine = machine, .reg = machine->cpu.sys.reg, .isa = choose(&input, 3)};
    scene.random = take(&input, 4);
    halfstep_set_strict(machine, choose(&input, 8) == 7);
    enter_level(&scene, &input);
    for (unsigned el = 1; el <= scene.highest_el; el++)
        install_vectors(&scene, el);
    machine->cpu.sys.other_bank[SYS_VBAR_EL1] = scene.reg[SYS_VBAR_EL1];
    fill_registers_and_data(&scene);
    if (choose(&input, 16) != 15)
        enable_fp(&scene);
    unsigned ticks = take(&input, 1), format = choose(&input, 12);
    if (ticks >= 192)
        start_timer(&scene, ticks - 192);
    if (format >= 6)
        turn_mmu_on(&scene, format);
    cpu_refresh(&machine->cpu);
    halfstep_set_portable(machine, choose(&input, 4) == 3);
    for (unsigned count = choose(&input, 8); count > 0; count--)
        make_edit(&scene, &input);
    forget_translations(&machine->cpu);
    place_code(&scene, input);
}
