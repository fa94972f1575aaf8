#include "sim/loader/elf_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "sim/support/virt_map.h"

bool has_elf_magic(const InputFile *file)
{
    char start[SELFMAG];
    return pread(file->descriptor, start, SELFMAG, 0) == SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
}

/* Such a kernel starts with its entry point, as the raw image that is made from it must. Firmware does too,
 * but it runs from flash, and so has no segment of data alone. */
uint64_t elf_file_bias(const ElfFile *file)
{
    const GElf_Ehdr *header = &file->header;
    bool starts_with_code = false, has_data = false;
    GElf_Phdr segment;
    if (header->e_type != ET_DYN || header->e_machine != EM_AARCH64 || header->e_entry != 0)
        return 0;
    for (int i = 0; i < header->e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        starts_with_code |= segment.p_vaddr == 0 && segment.p_offset != 0;
        has_data |= (segment.p_flags & (PF_W | PF_X)) == PF_W;
    }
    return starts_with_code && has_data ? VIRT_KERNEL_BASE_64 : 0;
}

Elf_Scn *elf_file_section(const ElfFile *file, unsigned type, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(file->elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    return section;
}

static bool check_identity(const InputFile *file)
{
    char start[sizeof(Elf64_Ehdr)] = {0};
    ssize_t count = pread(file->descriptor, start, sizeof start, 0);
    if (count <= 0)
        return input_file_fail(file, "cannot be read: %s", count < 0 ? strerror(errno) : "it is empty");
    if (!memcmp(start, "!<arch>\n", 8))
        return input_file_fail(file, "is a static library (an archive of object files), not an ELF file");
    if (memcmp(start, ELFMAG, count < SELFMAG ? count : SELFMAG) != 0)
        return input_file_fail(
            file, "is not an ELF file; a raw image runs with --load FILE@ADDR, --kernel or --bios");
    if ((size_t)count < (start[EI_CLASS] == ELFCLASS32 ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr)))
        return input_file_fail(file, "is truncated: it ends within the ELF header");
    return true;
}

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_386: return "x86";
    case EM_X86_64: return "x86-64";
    case EM_RISCV: return "RISC-V";
    case EM_MIPS: return "MIPS";
    case EM_PPC:
    case EM_PPC64: return "PowerPC";
    case EM_S390: return "s390";
    case EM_AVR: return "AVR";
    case EM_XTENSA: return "Xtensa";
    default: return "another processor";
    }
}

static bool check_header(const ElfFile *file)
{
    const GElf_Ehdr *header = &file->header;
    if (header->e_machine != EM_ARM && header->e_machine != EM_AARCH64)
        return input_file_fail(&file->input,
                               "is for %s (ELF machine %u), not Arm; build it with a cross compiler",
                               machine_name(header->e_machine), header->e_machine);
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return input_file_fail(&file->input, "is big-endian; halfstep supports little-endian programs only");
    if (header->e_machine == EM_ARM && header->e_ident[EI_CLASS] != ELFCLASS32)
        return input_file_fail(&file->input, "is corrupt: it is a 64-bit ELF file for 32-bit Arm");
    if (!input_file_holds(&file->input, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize) ||
        !input_file_holds(&file->input, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize))
        return input_file_fail(&file->input, "is truncated: its headers reach past its %" PRIu64 " bytes",
                               file->input.size);
    return true;
}

/* ---- Build attributes, which libelf does not decode */

enum { TAG_CPU_RAW_NAME = 4, TAG_CPU_NAME, TAG_CPU_ARCH_PROFILE = 7, TAG_COMPATIBILITY = 32 };

static const uint8_t *read_uleb128(const uint8_t *next, const uint8_t *end, uint32_t *value)
{
    *value = 0;
    for (unsigned shift = 0; next < end; shift += 7) {
        *value |= shift < 32 ? (uint32_t)(*next & 0x7f) << shift : 0;
        if (*next++ < 0x80)
            break;
    }
    return next;
}

/* 'A', 'R', 'M', or 0 if the file does not say. */
static uint32_t architecture_profile(const ElfFile *file)
{
    /* A version letter, a length, the vendor "aeabi", then the tag and length of the whole file's attributes.
     */
    enum { VENDOR_OFFSET = 5, FIRST_TAG_OFFSET = 16 };
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_file_section(file, SHT_ARM_ATTRIBUTES, &header), NULL);
    if (!data || !data->d_buf || data->d_size < FIRST_TAG_OFFSET)
        return 0;
    const uint8_t *start = data->d_buf, *end = start + data->d_size;
    if (memcmp(start + VENDOR_OFFSET, "aeabi", sizeof "aeabi") != 0)
        return 0;
    for (const uint8_t *next = start + FIRST_TAG_OFFSET; next < end;) {
        uint32_t tag, value = 0;
        next = read_uleb128(next, end, &tag);
        bool is_text = tag == TAG_CPU_RAW_NAME || tag == TAG_CPU_NAME || (tag > TAG_COMPATIBILITY && tag % 2);
        if (!is_text)
            next = read_uleb128(next, end, &value);
        if (tag == TAG_CPU_ARCH_PROFILE)
            return value;
        if (is_text || tag == TAG_COMPATIBILITY)
            for (bool ended = false; next < end && !ended; next++)
                ended = *next == 0;
    }
    return 0;
}

bool elf_file_open(ElfFile *file)
{
    if (!input_file_open(&file->input) || !check_identity(&file->input))
        return false;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->input.descriptor, ELF_C_READ, NULL);
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return input_file_fail(&file->input, "is truncated or corrupt: its ELF header is not valid");
    if (!check_header(file))
        return false;
    if (file->header.e_machine == EM_ARM && architecture_profile(file) == 'M')
        return input_file_fail(&file->input,
                               "is built for M-profile (Cortex-M); halfstep simulates A-profile");
    return true;
}

void elf_file_close(ElfFile *file)
{
    elf_end(file->elf);
    input_file_close(&file->input);
}
