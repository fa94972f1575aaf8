#include "sim/core/busy_wait/lookahead.h"

#include <string.h>

#include "isa/system/exceptions/exceptions.h"
#include "sim/core/explain/dry_run.h"
#include "sim/core/host.h"

enum { MAX_STORED_WORDS = 96, MAX_DEVICE_STATE = 4096 };

/* An aligned doubleword of RAM that the copy has stored to. */
typedef struct StoredWord {
    uint64_t physical, original, value;
} StoredWord;

struct Lookahead {
    Cpu cpu;
    Board board;
    Stepper stepper;
    HalfstepMachine *machine;
    bool went_too_far;
    unsigned stored_count;
    StoredWord stored[MAX_STORED_WORDS];
};

static bool give_up(Lookahead *lookahead)
{
    lookahead->went_too_far = true;
    return true;
}

static bool peek(void *state, uint64_t physical, void *bytes, unsigned size)
{
    const Lookahead *lookahead = state;
    return memory_peek(lookahead->machine, physical, bytes, size);
}

static bool access_within_word(Lookahead *lookahead, uint64_t physical, void *bytes, unsigned size,
                               bool is_write)
{
    uint64_t aligned = physical - physical % 8;
    StoredWord *word = lookahead->stored, *end = word + lookahead->stored_count;
    while (word < end && word->physical != aligned)
        word++;
    if (word == end) {
        if (!is_write)
            return peek(lookahead, physical, bytes, size);
        if (lookahead->stored_count == MAX_STORED_WORDS || !peek(lookahead, aligned, &word->original, 8))
            return give_up(lookahead);
        *word = (StoredWord){aligned, word->original, word->original};
        lookahead->stored_count++;
    }
    uint8_t *place = (uint8_t *)&word->value + physical % 8;
    memcpy(is_write ? place : bytes, is_write ? bytes : place, size);
    return true;
}

static ptrdiff_t find_no_input(void *context, void *bytes, size_t size, bool wait)
{
    (void)context, (void)bytes, (void)size, (void)wait;
    return -1;
}

/* A read may change a device, so it is a copy that answers. */
static bool read_device(Lookahead *lookahead, const Device *device, Access *access)
{
    _Alignas(max_align_t) uint8_t state[MAX_DEVICE_STATE];
    Devices devices = lookahead->machine->devices;
    size_t size = device->row->type->state_size;
    if (size > sizeof state)
        return give_up(lookahead);
    devices.console = (HalfstepConsole){.read = find_no_input};
    devices_access(&devices, &(Device){device->row, memcpy(state, device->state, size)}, &lookahead->cpu,
                   access);
    return true;
}

static bool access_memory(void *state, Cpu *cpu, Access *access)
{
    Lookahead *lookahead = state;
    const MemoryRegion *region = memory_find(&lookahead->machine->memory, access->physical);
    if (!region || !memory_is_open_to(region, cpu))
        return give_up(lookahead);
    if (memory_is_device_access(region, access->is_write))
        return region->built_in && !access->is_write ? read_device(lookahead, region->built_in, access)
                                                     : give_up(lookahead);
    uint8_t *bytes = (uint8_t *)&access->value;
    unsigned room = 8 - access->physical % 8, first = access->size < room ? access->size : room;
    return access_within_word(lookahead, access->physical, bytes, first, access->is_write) &&
           (first == access->size || access_within_word(lookahead, access->physical + first, bytes + first,
                                                        access->size - first, access->is_write));
}

static uint8_t *no_direct_page(void *state, uint64_t virtual_page, uint64_t physical_page, AccessKind kind)
{
    (void)state, (void)virtual_page, (void)physical_page, (void)kind;
    return NULL;
}

/* The lines stay as they are, but the copy may unmask one. */
static void poll(void *state, Cpu *cpu)
{
    (void)state;
    take_pending_interrupt(cpu);
    cpu->next_event = UINT64_MAX;
}

static bool refuse_to_wait(void *state, Cpu *cpu, bool even_if_masked)
{
    (void)cpu, (void)even_if_masked;
    return give_up(state);
}

static uint64_t refuse_gic(void *state, Cpu *cpu, GicAccess access, SystemRegisterId id, uint64_t value)
{
    (void)cpu, (void)access, (void)id, (void)value;
    give_up(state);
    return 0;
}

Lookahead *lookahead_begin(HalfstepMachine *machine)
{
    static const BoardOps ops = {.direct_page = no_direct_page,
                                 .access = access_memory,
                                 .peek = peek,
                                 .poll = poll,
                                 .wait_for_interrupt = refuse_to_wait,
                                 .access_gic = refuse_gic};
    if (!machine->lookahead && !(machine->lookahead = host_reserve(sizeof(Lookahead))))
        return NULL;
    Lookahead *lookahead = machine->lookahead;
    lookahead->machine = machine;
    lookahead->board = (Board){.ops = &ops, .traits = machine->board.traits, .state = lookahead};
    lookahead->cpu.board = &lookahead->board;
    lookahead_restart(lookahead);
    return lookahead;
}

void lookahead_restart(Lookahead *lookahead)
{
    Cpu *cpu = &lookahead->cpu;
    copy_processor(cpu, &lookahead->machine->cpu);
    cpu->regs.fp.hook = cpu->regs.neon.hook = NULL;
    cpu->next_event = UINT64_MAX;
    lookahead->went_too_far = false;
    lookahead->stored_count = 0;
}

void lookahead_free(HalfstepMachine *machine)
{
    host_release(machine->lookahead, sizeof(Lookahead));
}

Cpu *lookahead_cpu(Lookahead *lookahead)
{
    return &lookahead->cpu;
}

bool lookahead_step(Lookahead *lookahead)
{
    const StepEffects *effects = &lookahead->cpu.effects;
    return step_processor(&lookahead->cpu, &lookahead->stepper) && !lookahead->went_too_far &&
           !effects->exception && !effects->semihosting && !effects->system_write_count;
}

uint64_t lookahead_fingerprint(const Lookahead *lookahead)
{
    const Registers *regs = &lookahead->cpu.regs;
    uint64_t hash = add_to_hash(cpu_pstate(&lookahead->cpu) << 32, cpu_fpscr(&lookahead->cpu));
    for (unsigned slot = 0; slot <= (regs->isa == ISA_A64 ? REG_SP : REG_LR32); slot++)
        hash = add_to_hash(hash, regs->x[slot]);
    for (unsigned i = 0; i < COUNT(regs->vector_words); i++)
        hash = add_to_hash(hash, regs->vector_words[i]);
    /* A sum, since the order of the stores does not matter. */
    for (const StoredWord *word = lookahead->stored; word < lookahead->stored + lookahead->stored_count;
         word++)
        if (word->value != word->original)
            hash += add_to_hash(add_to_hash(0, word->physical), word->value);
    return hash;
}
