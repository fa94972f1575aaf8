/* Loads a hex image. It becomes segments in a file in memory, and is then loaded as a stripped ELF file is.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "halfstep/hex.h"
#include "sim/loader/hex_file.h"
#include "sim/loader/loader.h"

static int by_address(const void *a, const void *b)
{
    const HexRun *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

static bool append_run(Program *program, const HexContents *contents, const HexRun *run, uint64_t shift)
{
    InputFile *file = &program->file.input;
    uint64_t address = run->address + shift;
    uint64_t limit = UINT64_C(1) << (program->isa == HALFSTEP_A64 ? 48 : 32);
    if (address >= limit || run->size > limit - address)
        return input_file_fail(
            file, "what it loads at 0x%" PRIx64 " reaches past the end of the physical address space",
            address);
    bool is_first = run == contents->runs;
    if (!is_first && run[-1].address + run[-1].size > run->address)
        return input_file_fail(
            file, "gives the byte at 0x%" PRIx64 " twice, in the data that start at lines %zu and %zu",
            run->address, run[-1].line, run->line);
    if (is_first || run[-1].address + run[-1].size < run->address) {
        if (program->segment_count == MAX_SEGMENTS)
            return input_file_fail(file, "loads more than the limit of %d separate ranges", MAX_SEGMENTS);
        program->segments[program->segment_count++] =
            (GElf_Phdr){.p_flags = PF_W, .p_offset = file->size, .p_paddr = address, .p_vaddr = address};
    }
    GElf_Phdr *segment = &program->segments[program->segment_count - 1];
    segment->p_memsz = segment->p_filesz += run->size;
    file->size += run->size;
    return write(file->descriptor, contents->bytes + run->offset, run->size) == (ssize_t)run->size ||
           input_file_fail(file, "cannot be unpacked: the host is out of memory, or `ulimit -f` is too low");
}

static bool holds(const Program *program, uint64_t address)
{
    for (unsigned i = 0; i < program->segment_count; i++)
        if (address - program->segments[i].p_paddr < program->segments[i].p_filesz)
            return true;
    return false;
}

/* Replaces the program's file of text with one of bytes. */
static bool make_segments(Program *program, HexContents *contents, const HalfstepHexOptions *options)
{
    InputFile *file = &program->file.input;
    close(file->descriptor);
    file->size = 0;
    if ((file->descriptor = memfd_create("hex image", MFD_CLOEXEC)) < 0)
        return input_file_fail(file, "cannot be unpacked: %s", strerror(errno));
    qsort(contents->runs, contents->run_count, sizeof *contents->runs, by_address);
    uint64_t shift = options->address ? options->address - contents->runs->address : 0;
    for (size_t i = 0; i < contents->run_count; i++)
        if (!append_run(program, contents, &contents->runs[i], shift))
            return false;

    bool has_entry = contents->has_start && holds(program, contents->start + shift);
    program->entry = has_entry ? contents->start + shift : program->segments->p_paddr;
    /* S-records must end with a start address, so tools write 0 when they have none. */
    if (!has_entry && contents->start && options->is_program)
        return input_file_fail(
            file, "its start address, 0x%" PRIx64 ", is outside the image; give it to --load, with --entry",
            contents->start);
    return true;
}

static bool start_program(HalfstepMachine *machine, Program *program)
{
    if (program->entry & 1)
        program->isa = HALFSTEP_T32;
    program->entry &= ~UINT64_C(1);
    if (program->isa == HALFSTEP_T32 ? program->entry > UINT32_MAX : program->entry % 4)
        return input_file_fail(&program->file.input, "no instruction can be at its entry point, 0x%" PRIx64,
                               program->entry);
    halfstep_reset(machine, program->isa, program->entry);
    return loader_prepare_runtime(machine, program);
}

bool halfstep_load_hex(HalfstepMachine *machine, const char *path, const HalfstepHexOptions *options,
                       uint64_t *entry)
{
    HalfstepHexOptions known;
    if (!copy_sized_struct(&known, sizeof known, options))
        return machine_fail(machine, "%s", BAD_STRUCT_SIZE);
    Program program = {.file.input = loader_file(machine, path),
                       .isa = known.is_program ? known.isa : HALFSTEP_A64};
    HexContents contents = {0};
    bool loaded = input_file_open(&program.file.input) && hex_file_read(&program.file.input, &contents) &&
                  make_segments(&program, &contents, &known) && loader_place_segments(machine, &program);
    hex_contents_free(&contents);
    if (entry)
        *entry = program.entry;
    loaded = loaded && (!known.is_program || start_program(machine, &program));
    for (unsigned i = 0; loaded && !known.is_program && i < program.segment_count; i++)
        boot_reserve(machine, program.segments[i].p_paddr, program.segments[i].p_filesz);
    input_file_close(&program.file.input);
    return loaded;
}
