#include "isa/memory.h"

#include "isa/board.h"
#include "isa/system/debug/debug.h"
#include "isa/system/mmu/mmu.h"
#include "isa/tlb_privilege.h"

/* Added to an index in Tlb.filled. */
enum { IN_WRITE_TABLE = TLB_ENTRIES };

static uint64_t *filled_page(Tlb *tlb, unsigned fill)
{
    TlbTable *table = tlb->filled[fill] & IN_WRITE_TABLE ? &tlb->write : &tlb->read;
    return &table->pages[tlb->filled[fill] % TLB_ENTRIES];
}

void tlb_flush(Cpu *cpu)
{
    cpu->tlb.flush_count++;
    cpu->tlb.user_fill_count = 0;
    tlb_flush_privileged(cpu);
}

void tlb_flush_privileged(Cpu *cpu)
{
    Tlb *tlb = &cpu->tlb;
    for (unsigned i = tlb->user_fill_count; i < tlb->fill_count; i++)
        *filled_page(tlb, i) = 0;
    tlb->fill_count = tlb->user_fill_count;
}

void tlb_refresh_masks(Cpu *cpu)
{
    for (unsigned size = 0; size < ELEMENT_SIZES; size++)
        cpu->tlb.masks[size] = PAGE_BYTES - (cpu->checks_unaligned ? 1 << size : 1);
}

/* A hidden entry holds a page 2 GiB away, which no access looks for there. */
static void set_privileged_hidden(Tlb *tlb, bool hidden)
{
    for (unsigned i = tlb->user_fill_count; i < tlb->fill_count; i++) {
        uint64_t *page = filled_page(tlb, i);
        bool is_hidden = tlb_index(*page) != tlb->filled[i] % TLB_ENTRIES;
        if (is_hidden != hidden)
            *page ^= UINT64_C(1) << 31;
    }
}

void tlb_hide_privileged(Cpu *cpu)
{
    /* Each costs a little at every exception, whether or not the kernel still uses it. */
    enum { MAX_HIDDEN = 128 };
    if (cpu->tlb.fill_count - cpu->tlb.user_fill_count > MAX_HIDDEN)
        tlb_flush_privileged(cpu);
    set_privileged_hidden(&cpu->tlb, true);
}

void tlb_show_privileged(Cpu *cpu)
{
    set_privileged_hidden(&cpu->tlb, false);
}

static void tlb_fill(Cpu *cpu, uint64_t address, uint64_t physical, AccessKind kind)
{
    Tlb *tlb = &cpu->tlb;
    TlbTable *table = kind == ACCESS_WRITE ? &tlb->write : &tlb->read;
    uint64_t page = address & -(uint64_t)PAGE_BYTES;
    size_t index = tlb_index(address);
    if (tlb_holds(cpu, address, kind))
        return;
    if (tlb->fill_count == TLB_MAX_FILLS)
        tlb_flush(cpu);
    uint8_t *host = board_direct_page(cpu, page, physical & -(uint64_t)PAGE_BYTES, kind);
    if (!host)
        return;
    uintptr_t offset = (uintptr_t)host - page;
    if (cpu->sys.el == 0 && tlb->fill_count != tlb->user_fill_count) /* EL0's fills come first in the list */
        tlb_flush_privileged(cpu);
    tlb->filled[tlb->fill_count++] = index + (kind == ACCESS_WRITE ? IN_WRITE_TABLE : 0);
    if (cpu->sys.el == 0)
        tlb->user_fill_count = tlb->fill_count;
    table->pages[index] = page + (PAGE_BYTES - 1);
    table->offsets[index] = offset;
}

void *host_memory_after_miss(Cpu *cpu, const Op *op, uint64_t address, unsigned count, unsigned size,
                             AccessKind kind)
{
    const TlbTable *table = kind == ACCESS_WRITE ? &cpu->tlb.write : &cpu->tlb.read;
    uint64_t last = address + count - 1;
    uintptr_t offset = table->offsets[tlb_index(address)];
    if (!tlb_holds(cpu, address, kind) || !tlb_holds(cpu, last, kind) ||
        table->offsets[tlb_index(last)] != offset || ((address & ones(size)) && cpu->checks_unaligned))
        cpu_exit_to_slow_path(cpu, op);
    return (void *)(uintptr_t)(address + offset);
}

/* The part of an access that lies in one page. */
typedef struct PagePart {
    uint64_t address, physical;
    unsigned count;
} PagePart;

static PagePart translate_part(Cpu *cpu, uint64_t address, unsigned count, unsigned size, bool unaligned,
                               AccessKind kind, Form f)
{
    unsigned room = PAGE_BYTES - address % PAGE_BYTES;
    if (unaligned)
        check_alignment_control(cpu, address, 1u << size, kind);
    Translation where = translate(cpu, address, kind, f.unprivileged);
    if (unaligned)
        check_unaligned_access(cpu, address, 1u << size, kind, where);
    return (PagePart){address, where.physical, count < room ? count : room};
}

/* `phase` is how far into an element the part starts. */
static void move_part(Cpu *cpu, PagePart part, uint8_t *bytes, unsigned element, unsigned phase,
                      AccessKind kind)
{
    StepEffects *effects = &cpu->effects;
    for (unsigned done = 0, width; done < part.count; done += width) {
        /* An element that two pages share goes a byte at a time, but is recorded as one access. */
        bool starts_element = ((done + phase) & (element - 1)) == 0;
        width = starts_element && done + element <= part.count ? element : 1;
        Access *access = &effects->accesses[effects->access_count];
        *access = (Access){.address = part.address + done,
                           .physical = part.physical + done,
                           .size = width,
                           .is_write = kind == ACCESS_WRITE,
                           .vector_byte = -1};
        if (access->is_write)
            memcpy(&access->value, bytes + done, width);
        if (!board_access(cpu, access))
            raise_external_abort(cpu, access->address, access->physical, kind);
        if (!access->is_write)
            memcpy(bytes + done, &access->value, width);
        if (!starts_element)
            access[-1].value |= access->value << 8 * (access[-1].size++ & 7);
        else if (effects->access_count < MAX_ACCESSES - 1)
            effects->access_count++;
    }
}

static void move_bytes(Cpu *cpu, uint64_t address, void *bytes, unsigned count, unsigned size,
                       AccessKind kind, Form f)
{
    address = wrap_address(address, f);
    bool unaligned = (address & ones(size)) != 0;
    PagePart parts[2] = {translate_part(cpu, address, count, size, unaligned, kind, f)};
    uint32_t flush_count = cpu->tlb.flush_count; /* a store to a descriptor outdates its own translation */
    if (parts[0].count < count) {
        uint64_t rest = wrap_address(address + parts[0].count, f);
        parts[1] = translate_part(cpu, rest, count - parts[0].count, size, unaligned, kind, f);
    }
    if (UNLIKELY(cpu->sys.debug_is_armed))
        check_watchpoints(cpu, address, count, kind, f.unprivileged);
    unsigned element = size > 3 ? 8 : 1u << size;
    for (unsigned i = 0, done = 0; done < count; done += parts[i++].count) {
        move_part(cpu, parts[i], (uint8_t *)bytes + done, element, done & (element - 1), kind);
        if (!f.unprivileged && !cpu->sys.big_endian && flush_count == cpu->tlb.flush_count)
            tlb_fill(cpu, parts[i].address, parts[i].physical, kind);
    }
}

static void reverse_elements(uint8_t *to, const uint8_t *from, unsigned count, unsigned size)
{
    for (unsigned i = 0; i < count; i++)
        to[i] = from[i ^ ones(size)];
}

/* The TLB does not say what EL0 may reach, so in a block LDTR and its kin walk the tables. */
static bool move_unprivileged(Cpu *cpu, uint64_t address, void *bytes, unsigned count, AccessKind kind)
{
    uint64_t offset = address % PAGE_BYTES, physical;
    if (address % count || cpu->sys.big_endian || !try_translate_unprivileged(cpu, address, kind, &physical))
        return false;
    uint8_t *host = board_direct_page(cpu, address - offset, physical - offset, kind);
    if (host)
        memcpy(kind == ACCESS_WRITE ? host + offset : bytes, kind == ACCESS_WRITE ? bytes : host + offset,
               count);
    return host != NULL;
}

void slow_path_access(Cpu *cpu, uint64_t address, void *bytes, unsigned count, unsigned size, AccessKind kind,
                      Form f)
{
    if (cpu->chain.running) {
        if (!f.unprivileged || !move_unprivileged(cpu, wrap_address(address, f), bytes, count, kind))
            cpu_exit_to_slow_path(cpu, cpu->chain.op);
        return;
    }
    if (LIKELY(!cpu->sys.big_endian))
        return move_bytes(cpu, address, bytes, count, size, kind, f);
    uint8_t reversed[PAGE_BYTES];
    if (kind == ACCESS_WRITE)
        reverse_elements(reversed, bytes, count, size);
    move_bytes(cpu, address, reversed, count, size, kind, f);
    if (kind != ACCESS_WRITE)
        reverse_elements(bytes, reversed, count, size);
}
