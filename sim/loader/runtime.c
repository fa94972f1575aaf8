/* An ELF file describes its segments, but not the stack and heap that its start-up code expects to find. This
 * works them out, and adds no more RAM than that, so that a stray access still aborts. */
#include <string.h>

#include "isa/system/system.h"
#include "sim/loader/loader.h"
#include "sim/support/address_space.h"

#define STACK_BYTES (UINT64_C(8) << 20)
#define HEAP_BYTES (UINT64_C(256) << 20)

enum { PROBE_STEPS = 128, MAX_PROBED_BYTES = 16 << 20 };

/* The symbols that linker scripts define. Each is 0 if the program lacks it. */
typedef struct LinkerSymbols {
    bool is_stripped;
    uint64_t stack_top, heap_start, heap_end, thread_storage;
    uint64_t open_heap; /* where a heap starts that has no end of its own */
    /* newlib's aprofile start-up code copies its vectors here, which may well be address 0. */
    bool copies_vectors;
    uint64_t vectors;
} LinkerSymbols;

static uint64_t *linker_symbol_named(LinkerSymbols *linked, const char *name)
{
    static const char *const stack_names[] = {"__stack",    "__stack_top", "_stack_top", "stack_top",
                                              "__StackTop", "_estack",     "_stack"};
    for (size_t i = 0; i < sizeof stack_names / sizeof *stack_names; i++)
        if (!strcmp(name, stack_names[i]))
            return &linked->stack_top;
    if (!strcmp(name, "__heap_start"))
        return &linked->heap_start;
    if (!strcmp(name, "__heap_end"))
        return &linked->heap_end;
    if (!strcmp(name, "end"))
        return &linked->open_heap;
    if (!strcmp(name, "_rdimon_vector_base"))
        return &linked->vectors;
    return strcmp(name, "__tls_base") ? NULL : &linked->thread_storage;
}

static LinkerSymbols find_linker_symbols(const ElfFile *file)
{
    GElf_Shdr header;
    Elf_Data *table = elf_getdata(elf_file_section(file, SHT_SYMTAB, &header), NULL);
    LinkerSymbols linked = {.is_stripped = !table};
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_NOTYPE || GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        uint64_t *slot = name ? linker_symbol_named(&linked, name) : NULL;
        /* GNU ld's built-in script defines _stack whether or not anything uses it. */
        bool is_default = slot && !strcmp(name, "_stack") && symbol.st_value == 0x80000;
        if (slot && !is_default)
            *slot = symbol.st_value;
        linked.copies_vectors |= slot == &linked.vectors;
    }
    return linked;
}

static bool is_ram(const HalfstepMachine *machine, uint64_t address)
{
    const MemoryRegion *region = memory_find(&machine->memory, address);
    return region && region->host;
}

/* The highest end of a segment that is no higher than `limit`, or 0. */
static uint64_t program_end_below(const Program *program, uint64_t limit)
{
    uint64_t highest = 0;
    for (unsigned i = 0; i < program->segment_count; i++) {
        uint64_t end = program->segments[i].p_vaddr + program->segments[i].p_memsz;
        if (end <= limit && end > highest)
            highest = end;
    }
    return highest;
}

/* A stack near the program shares the gap with the heap. The page at address 0 is left out. */
static bool add_stack(HalfstepMachine *machine, const Program *program, uint64_t top)
{
    if (top <= PAGE_BYTES || top > UINT64_C(1) << 48 || memory_find(&machine->memory, top - 1))
        return true;
    uint64_t base = program_end_below(program, top);
    /* A hex image does not say where its variables are, but they are usually somewhere below the stack. */
    uint64_t size = program->file.elf ? STACK_BYTES : HEAP_BYTES;
    if (!base || top - base > HEAP_BYTES)
        base = top > size + PAGE_BYTES ? top - size : PAGE_BYTES;
    return loader_add_ram(machine, &program->file.input, "stack", base, top - base);
}

static bool is_small(const Program *program)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < program->segment_count; i++)
        bytes += program->segments[i].p_filesz;
    return bytes <= MAX_PROBED_BYTES;
}

/* With no symbol to go by, runs the first instructions on a scratch machine to see where they put SP. */
static bool add_probed_stacks(HalfstepMachine *machine, const Program *program)
{
    HalfstepMachine *scratch = is_small(program) ? halfstep_create(HALFSTEP_BOARD_BARE) : NULL;
    if (!scratch && is_small(program))
        return input_file_fail(&program->file.input, "the host has no memory in which to find its stack%s",
                               address_space_hint());
    bool added = true;
    if (scratch && loader_place_segments(scratch, program)) {
        halfstep_set_reset(scratch, machine->reset);
        halfstep_reset(scratch, program->isa, program->entry);
        uint64_t before = halfstep_get(machine, HALFSTEP_SP);
        halfstep_set(scratch, HALFSTEP_SP, before);
        for (int i = 0; added && i < PROBE_STEPS; i++) {
            if (halfstep_step(scratch) != HALFSTEP_LIMIT || halfstep_last_step(scratch)->exception)
                break;
            uint64_t sp = halfstep_get(scratch, HALFSTEP_SP);
            /* One that is computed from the old SP is a frame on that stack, or runs off it. */
            uint32_t sp_bits = 1u << HALFSTEP_SP | (program->isa == HALFSTEP_A64 ? 0 : 1u << 13);
            if (sp != before && sp % 4 == 0 && !(halfstep_last_step(scratch)->general_read & sp_bits))
                added = add_stack(machine, program, sp);
            before = sp;
        }
    }
    halfstep_destroy(scratch);
    return added;
}

/* newlib's heap starts where the program ends, wherever that is, and grows towards a stack above it. */
static bool add_open_heap(HalfstepMachine *machine, const Program *program, uint64_t start)
{
    uint64_t limit = program->isa == HALFSTEP_A64 ? UINT64_C(1) << 48 : (UINT64_C(1) << 32) - PAGE_BYTES;
    if (start - machine->board_type->ram_base < machine->ram_size || start >= limit ||
        !is_ram(machine, start - 1))
        return true;
    uint64_t end = (start + HEAP_BYTES) & -(uint64_t)PAGE_BYTES;
    if (end > limit)
        end = limit;
    for (unsigned i = 0; i < machine->memory.count; i++) {
        const MemoryRegion *region = &machine->memory.regions[i];
        if (!region->host && region->base >= start && region->base < end)
            end = region->base;
    }
    machine->semihosting.heap_start = start;
    machine->semihosting.heap_end = end;
    return end == start || loader_add_ram(machine, &program->file.input, "heap", start, end - start);
}

static bool add_heap(HalfstepMachine *machine, const Program *program, const LinkerSymbols *linked)
{
    if (linked->heap_start < linked->heap_end && is_ram(machine, linked->heap_start - 1))
        return loader_add_ram(machine, &program->file.input, "heap", linked->heap_start,
                              linked->heap_end - linked->heap_start);
    if (linked->is_stripped)
        return add_open_heap(machine, program, program_end_below(program, UINT64_MAX));
    return !linked->open_heap || add_open_heap(machine, program, linked->open_heap);
}

/* picolibc's AArch32 libraries find errno through TPIDRURO, which its start-up code never writes. */
static void set_thread_pointer(Cpu *cpu, const Program *program, const LinkerSymbols *linked)
{
    const GElf_Phdr *storage = &program->thread_storage;
    uint64_t base = linked->thread_storage ? linked->thread_storage : storage->p_memsz ? storage->p_vaddr : 0;
    uint64_t control_block_size = storage->p_align > 8 ? storage->p_align : 8;
    for (int i = 0; base && i < system_register_count(); i++) {
        const char *name = system_register_name(cpu, i);
        if (name && !strcmp(name, "tpidruro"))
            system_register_poke(cpu, i, (uint32_t)(base - control_block_size));
    }
}

bool loader_prepare_runtime(HalfstepMachine *machine, const Program *program)
{
    LinkerSymbols linked = find_linker_symbols(&program->file);
    if (program->isa != HALFSTEP_A64 && machine->reset != HALFSTEP_RESET_COLD)
        set_thread_pointer(&machine->cpu, program, &linked);
    for (unsigned i = 0; i < program->segment_count; i++) {
        const GElf_Phdr *segment = &program->segments[i];
        boot_reserve(machine, segment->p_paddr, segment->p_memsz);
        boot_reserve(machine, segment->p_vaddr, segment->p_memsz);
    }
    /* What relocates itself from its first byte is firmware or a kernel, and finds its own memory. */
    bool is_image = program->file.header.e_type == ET_DYN && program->file.header.e_entry == 0;
    machine->boot.gets_flash = is_image;
    if (machine->memory.appears_on_demand || (is_image && (linked.is_stripped || program->bias)))
        return true;
    if (linked.copies_vectors &&
        !loader_add_ram(machine, &program->file.input, "vectors", linked.vectors, PAGE_BYTES))
        return false;
    bool has_stack = linked.stack_top ? add_stack(machine, program, linked.stack_top)
                                      : add_probed_stacks(machine, program);
    return has_stack && add_heap(machine, program, &linked);
}
