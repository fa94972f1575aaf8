/* The input is a scene (see scene.h). It is run step by step and in blocks, and both must end alike. */
#include <inttypes.h>

#include "halfstep/debug.h"
#include "halfstep/system.h"
#include "isa/system/mmu/mmu.h"
#include "sim/core/machine.h"
#include "tests/fuzz/scene.h"

enum { STEPS = 500, MAX_ADDRESSES = 1024, HISTORY_BYTES = 16 << 20 };

typedef struct AddressSet {
    uint64_t addresses[MAX_ADDRESSES];
    unsigned count;
} AddressSet;

static bool contains(const AddressSet *set, uint64_t address)
{
    for (unsigned i = 0; i < set->count; i++)
        if (set->addresses[i] == address)
            return true;
    return false;
}

static void add(AddressSet *set, uint64_t address)
{
    if (set->count < MAX_ADDRESSES && !contains(set, address))
        set->addresses[set->count++] = address;
}

/* ---- The stepped run */

static AddressSet written_pages, used_descriptors;

static void note_page(HalfstepMachine *machine, uint64_t page, const uint8_t *host)
{
    (void)machine, (void)host;
    add(&written_pages, page);
}

static void note_descriptors(Cpu *cpu, uint64_t address)
{
    Walk walk;
    walk_tables(cpu, cpu->sys.el, address, &walk);
    for (unsigned i = 0; i < walk.lookup_count; i++)
        add(&used_descriptors, walk.lookups[i].address / 8);
}

/* Until a TLB operation, the architecture allows either the old translation or the new. */
static bool changed_translation(Cpu *cpu, const HalfstepStep *step)
{
    bool changed = step->semihosting && used_descriptors.count;
    for (const HalfstepAccess *access = step->accesses; access < step->accesses + step->access_count;
         access++) {
        note_descriptors(cpu, access->address);
        changed |=
            access->is_write && (contains(&used_descriptors, access->physical / 8) ||
                                 contains(&used_descriptors, (access->physical + access->size - 1) / 8));
    }
    return changed;
}

/* Returns how the run in blocks must end when it is given `*limit` steps. */
static HalfstepStop run_in_steps(HalfstepMachine *machine, uint64_t *limit)
{
    for (*limit = 1;; ++*limit) {
        note_descriptors(&machine->cpu, machine->cpu.regs.pc);
        note_descriptors(&machine->cpu, machine->cpu.regs.pc + 2);
        HalfstepStop stop = halfstep_step(machine);
        const HalfstepStep *step = halfstep_last_step(machine);
        /* Blocks notice an indirect branch to itself only now and then. */
        if (stop == HALFSTEP_STUCK && step->branched && !step->exception)
            return stop;
        if (stop != HALFSTEP_LIMIT) {
            *limit = 2 * (uint64_t)STEPS;
            return stop;
        }
        if (*limit == STEPS || changed_translation(&machine->cpu, step))
            return stop;
    }
}

/* ---- Comparing */

static void compare_words(const char *what, const uint64_t *stepped, const uint64_t *other, size_t size)
{
    if (memcmp(stepped, other, size) == 0)
        return;
    for (size_t i = 0; i < size / 8; i++)
        require(stepped[i] == other[i], "%s[%zu] is %" PRIx64 " after steps but %" PRIx64 " after blocks",
                what, i, stepped[i], other[i]);
}

typedef struct State {
    uint64_t progress[5], general[HALFSTEP_FPSCR], vectors[64];
} State;

static State state_of(const Fixture *fixture)
{
    const Cpu *cpu = &fixture->machine->cpu;
    State state = {.progress = {cpu->steps, cpu->sys.skipped_ticks, cpu->regs.exclusive_open, fixture->digest,
                                fixture->input_read}};
    for (int id = 0; id < HALFSTEP_FPSCR; id++)
        state.general[id] = halfstep_get(fixture->machine, id);
    memcpy(state.vectors, cpu->regs.vector_words, sizeof state.vectors);
    return state;
}

static void compare(const Fixture *stepped, const Fixture *other)
{
    State a = state_of(stepped), b = state_of(other);
    const SystemState *sys = &stepped->machine->cpu.sys, *other_sys = &other->machine->cpu.sys;
    compare_words("progress", a.progress, b.progress, sizeof a.progress);
    compare_words("register", a.general, b.general, sizeof a.general);
    compare_words("vector half", a.vectors, b.vectors, sizeof a.vectors);
    compare_words("system register", sys->reg, other_sys->reg, sizeof sys->reg);
    compare_words("banked register", sys->other_bank, other_sys->other_bank, sizeof sys->other_bank);
    const Devices *devices = &stepped->machine->devices;
    require(!memcmp(devices->states, other->machine->devices.states, devices->states_size),
            "the devices are in the same state");
    for (unsigned i = 0; i < written_pages.count; i++) {
        uint64_t page[PAGE_BYTES / 8], other_page[PAGE_BYTES / 8];
        memory_read(stepped->machine, written_pages.addresses[i], page, PAGE_BYTES);
        memory_read(other->machine, written_pages.addresses[i], other_page, PAGE_BYTES);
        compare_words("word of a page", page, other_page, PAGE_BYTES);
    }
}

static void prepare(Fixture *fixture, Input input)
{
    fixture_open(fixture);
    fixture->machine->memory.before_first_write = note_page;
    set_scene(fixture->machine, input);
}

static void describe_state(HalfstepMachine *machine)
{
    char text[HALFSTEP_TEXT_SIZE];
    halfstep_describe_translation(machine, halfstep_get(machine, HALFSTEP_PC), text, sizeof text);
    halfstep_describe_translation(machine, halfstep_get(machine, HALFSTEP_X0), text, sizeof text);
    HalfstepInstruction insn = {.isa = halfstep_isa(machine), .address = halfstep_get(machine, HALFSTEP_PC)};
    halfstep_fetch(machine, &insn);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Fixture stepped, in_blocks;
    uint64_t limit;
    written_pages.count = used_descriptors.count = 0;
    prepare(&stepped, (Input){bytes, size});
    prepare(&in_blocks, (Input){bytes, size});
    /* A run is too short to wait for a batch. */
    const unsigned thresholds[] = {0, 0, 2, DEFAULT_STITCH_THRESHOLD};
    in_blocks.machine->stitching =
        (StitchPolicy){.is_off = size % 5 == 4, .threshold = thresholds[size % 5 % 4]};
    in_blocks.machine->cpu.tlb.flatness.has_ended = size % 3 == 0;
    bool goes_back = size % 8 == 1 && halfstep_record_history(in_blocks.machine, HISTORY_BYTES);

    HalfstepStop expected = run_in_steps(stepped.machine, &limit),
                 stop = halfstep_run(in_blocks.machine, limit);
    compare(&stepped, &in_blocks);
    require(stop == expected && expected != HALFSTEP_HOST_ERROR, "steps stop with %d, blocks with %d",
            expected, stop);
    if (goes_back) {
        uint64_t end = halfstep_step_count(in_blocks.machine);
        require(halfstep_seek(in_blocks.machine, end / 3) && halfstep_seek(in_blocks.machine, end),
                "history can be travelled: %s", halfstep_error(in_blocks.machine));
        if (stop != HALFSTEP_STUCK) /* the step that fails may have stored part of its data */
            compare(&stepped, &in_blocks);
    }
    describe_state(stepped.machine);
    halfstep_destroy(stepped.machine);
    halfstep_destroy(in_blocks.machine);
    return 0;
}
