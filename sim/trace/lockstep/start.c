#include "sim/trace/lockstep/start.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "halfstep/hex.h"
#include "sim/frontend/machine_options.h"
#include "sim/trace/lockstep/qemu_user.h"
#include "sim/trace/lockstep/resync.h"
#include "sim/trace/lockstep/translation.h"

static void know_range(Lockstep *lockstep, uint64_t address, uint64_t size, Knowledge knowledge)
{
    for (uint64_t count; size && !lockstep->memory.overflowed; address += count, size -= count) {
        size_t offset = address % KNOWN_PAGE_BYTES;
        count = bytes_in_page(address, size);
        KnownPage *page = known_page(&lockstep->memory, address);
        page->is_ram = true;
        if (halfstep_read_memory(lockstep->machine, address, page->bytes + offset, count))
            memset(page->knowledge + offset, knowledge, count);
    }
}

/* If the trace starts anywhere but at the entry point, writable data may have changed by then. */
static void know_segments(Lockstep *lockstep, const char *path, bool is_from_entry)
{
    elf_version(EV_CURRENT);
    int file = open(path, O_RDONLY);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    GElf_Phdr segment;
    GElf_Ehdr header;
    /* The loader may have moved a kernel that is linked for address 0. */
    uint64_t bias = gelf_getehdr(elf, &header) && header.e_type == ET_DYN && !header.e_entry
                        ? halfstep_get(lockstep->machine, HALFSTEP_PC)
                        : 0;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            know_range(lockstep, segment.p_paddr + bias, segment.p_filesz,
                       is_from_entry || !(segment.p_flags & PF_W) ? BYTE_CERTAIN : BYTE_STALE);
    elf_end(elf);
    close(file);
}

static void know_image(void *lockstep, uint64_t address, uint64_t size)
{
    know_range(lockstep, address, size, BYTE_CERTAIN);
}

static bool is_at_first_instruction(const Lockstep *lockstep)
{
    return halfstep_get(lockstep->machine, HALFSTEP_PC) == lockstep->trace.next.address;
}

/* A hex image does not say which of its bytes are writable. */
static void know_hex_program(void *lockstep, uint64_t address, uint64_t size)
{
    know_range(lockstep, address, size, is_at_first_instruction(lockstep) ? BYTE_CERTAIN : BYTE_STALE);
}

static bool load_executable(Lockstep *lockstep, const char *path)
{
    HalfstepHexOptions hex = {sizeof hex, .is_program = true, .isa = lockstep->trace.next.isa,
                              .loaded = know_hex_program, .context = lockstep};
    if (halfstep_is_hex_image(path))
        return halfstep_load_hex(lockstep->machine, path, &hex, NULL);
    if (!halfstep_load_elf(lockstep->machine, path))
        return false;
    know_segments(lockstep, path, is_at_first_instruction(lockstep));
    return true;
}

static bool load_image(Lockstep *lockstep, const RawImage *image)
{
    HalfstepHexOptions hex = {sizeof hex, .address = image->address, .loaded = know_image,
                              .context = lockstep};
    struct stat status;
    if (halfstep_is_hex_image(image->path))
        return halfstep_load_hex(lockstep->machine, image->path, &hex, NULL);
    if (!halfstep_load_image(lockstep->machine, image->path, image->address))
        return false;
    if (stat(image->path, &status) == 0)
        know_image(lockstep, image->address, status.st_size);
    return true;
}

static void copy_from(Lockstep *lockstep, HalfstepMachine *source, uint64_t address, uint64_t size,
                      Knowledge knowledge)
{
    uint8_t bytes[KNOWN_PAGE_BYTES];
    for (uint64_t count; size; address += count, size -= count) {
        count = bytes_in_page(address, size);
        if (halfstep_read_memory(source, address, bytes, count) &&
            halfstep_write_memory(lockstep->machine, address, bytes, count))
            know_range(lockstep, address, count, knowledge);
    }
}

/* Takes the firmware, kernel and initrd from a virt board that has booted them. The device tree is learned
 * from the trace, since every producer makes its own. Sets `elf` to the ELF file that is still to be loaded,
 * or null. */
static bool load_booted_images(Lockstep *lockstep, const char **elf)
{
    enum { QEMU_BOOT_STUB = 0x40000000 }; /* a few instructions that set up registers and enter a kernel */
    const MachineOptions *options = lockstep->check->options->machine;
    HalfstepMachine *booted = create_machine(options);
    if (!booted)
        return false;
    uint64_t entry = halfstep_get(booted, HALFSTEP_PC), first = lockstep->trace.next.address, address, size;
    lockstep->entry = first == QEMU_BOOT_STUB && !options->boot.bios ? first : entry;
    lockstep->is_boot = true;
    *elf = booted_file(options);
    for (size_t i = 0; halfstep_boot_image(booted, i, &address, &size); i++) {
        copy_from(lockstep, booted, address, size, first == lockstep->entry ? BYTE_CERTAIN : BYTE_STALE);
        if (entry - address < size)
            *elf = NULL;
    }
    halfstep_destroy(booted);
    return true;
}

bool load_program(Lockstep *lockstep)
{
    Check *check = lockstep->check;
    const CheckOptions *options = check->options;
    const char *program = options->program;
    if (options->machine && booted_file(options->machine) && !load_booted_images(lockstep, &program))
        return lines_fail(&check->lines, 0, "nothing was compared: what it boots cannot be loaded");
    bool loaded = !program || load_executable(lockstep, program);
    if (program)
        lockstep->entry = halfstep_get(lockstep->machine, HALFSTEP_PC);
    for (size_t i = 0; loaded && i < options->image_count; i++)
        loaded = load_image(lockstep, &options->images[i]);
    if (!loaded)
        snprintf(check->lines.error, sizeof check->lines.error, "%s", halfstep_error(lockstep->machine));
    return loaded;
}

const char *why_not_from_entry(const Lockstep *lockstep)
{
    const TraceFacts *facts = &lockstep->reader->facts;
    if (!lockstep->check->options->program)
        return facts->starts_at_reset ? NULL
                                      : "the trace does not start at a reset, and the program is not given";
    bool is_window = lockstep->dialect == DIALECT_HALFSTEP && !facts->starts_at_reset;
    return is_window || lockstep->trace.next.address != lockstep->entry
               ? "the trace does not start at the program's entry point"
               : NULL;
}

static HalfstepReset choose_reset(const Lockstep *lockstep)
{
    const TraceFacts *facts = &lockstep->reader->facts;
    unsigned mode = lockstep->trace.next.mode.number;
    if (lockstep->check->options->reset != HALFSTEP_RESET_WARM)
        return lockstep->check->options->reset;
    if (facts->has_reset)
        return facts->reset;
    if (mode < PSTATE_AARCH32 && mode >= 8)
        return mode >= 12 ? HALFSTEP_RESET_EL3 : HALFSTEP_RESET_EL2;
    return facts->starts_without_fp ? HALFSTEP_RESET_COLD : HALFSTEP_RESET_WARM;
}

bool take_initial_state(Lockstep *lockstep)
{
    HalfstepMachine *machine = lockstep->machine;
    const TraceInstruction *first = &lockstep->trace.next;
    bool aarch32 = first->isa != HALFSTEP_A64;
    HalfstepReset reset = choose_reset(lockstep);
    halfstep_set_reset(machine, reset);
    halfstep_reset(machine, first->isa, first->address);
    halfstep_set(machine, HALFSTEP_SP, 0);
    const MachineOptions *options = lockstep->check->options->machine;
    if (options && !set_initial_registers(machine, options))
        return lines_fail(&lockstep->check->lines, 0, "nothing was compared: --reg cannot be applied");
    unsigned shown = first->mode.number,
             mode = aarch32 && shown == 0 ? MODE_USR : shown; /* "el0" can be that */
    if (mode <= PSTATE_MODE && (mode >= PSTATE_AARCH32) == aarch32)
        write_bits(machine, HALFSTEP_PSTATE, mode, PSTATE_MODE);

    lockstep->is_m_profile =
        shown == M_PROFILE_MODE || (shown == NO_MODE && first->isa == HALFSTEP_T32 &&
                                    lockstep->dialect == DIALECT_RTL && !lockstep->check->options->program);
    lockstep->unknown = (RegisterSet){UINT32_MAX, {UINT64_MAX, UINT64_MAX}, .pstate = true};
    lockstep->knows_controls = lockstep->has_taken_exception = lockstep->return_is_uncertain = false;
    lockstep->banks_visited = lockstep->carried_count = lockstep->unknown_apsr = lockstep->unknown_fpscr = 0;
    lockstep->has_exited = lockstep->knows_fpscr = false;
    /* A kernel that is booted starts below EL3, whatever the reset. */
    lockstep->top_level = reset == HALFSTEP_RESET_EL3 && !lockstep->is_boot ? 3
                          : reset == HALFSTEP_RESET_EL2                     ? 2
                                                                            : 1;
    lockstep->mode = (ModeState){0};
    if (lockstep->dialect == DIALECT_QEMU && exception_level(mode) == 0)
        start_process(lockstep);
    for (int id = HALFSTEP_SYSTEM; id < halfstep_register_limit(); id++)
        *system_state(lockstep, id) = (SystemRegisterState){.value = halfstep_get(machine, id)};
    memset(lockstep->system_written, 0, sizeof lockstep->system_written);
    lockstep->names = (NameCache){.is_secure = first->mode.security != SECURITY_NON_SECURE};
    resync_registers(lockstep);
    if (aarch32 != (halfstep_isa(machine) != HALFSTEP_A64))
        return lines_fail(&lockstep->check->lines, first->line,
                          "this instruction is %s, but the initial cpsr is not",
                          aarch32 ? "AArch32" : "AArch64");
    if (aarch32)
        write_bits(machine, HALFSTEP_PSTATE, first->isa == HALFSTEP_T32 ? PSTATE_T : 0, PSTATE_T);
    halfstep_set(machine, HALFSTEP_PC, first->address);
    core_state_read(&lockstep->before, machine);
    start_translating(lockstep);
    return true;
}
