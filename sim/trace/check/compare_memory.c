/* Comparing and learning memory. Accesses are sets of bytes, as producers split and order them differently.
 */
#include <inttypes.h>

#include "sim/trace/check/lockstep.h"

static Difference *add_difference(Lockstep *lockstep, DifferenceKind kind, uint64_t line, uint64_t address,
                                  const char *note)
{
    Difference *difference = divergence_add(&lockstep->divergence, kind, line);
    snprintf(difference->what, sizeof difference->what, "%s 0x%" PRIx64,
             kind == DIFFERENT_LOAD ? "load from" : "store to", address);
    snprintf(difference->note, sizeof difference->note, "%s", note);
    return difference;
}

/* Shows the bytes of a record, from the first to the last that it accesses, beside ours. */
static void add_values(Lockstep *lockstep, const TraceAccess *access, const uint8_t ours[16],
                       const char *note)
{
    unsigned first = __builtin_ctz(access->accessed);
    Difference *difference = add_difference(lockstep, access->is_write ? DIFFERENT_STORE : DIFFERENT_LOAD,
                                            access->line, access->address + first, note);
    difference->size = (uint8_t)(32 - __builtin_clz(access->accessed) - first);
    memcpy(&difference->expected, access->bytes + first, difference->size);
    memcpy(&difference->actual, ours + first, difference->size);
}

static bool is_ignored(const Lockstep *lockstep, uint64_t address)
{
    return in_ranges(&lockstep->ignore->data, address);
}

static uint64_t low_bytes(const uint8_t *bytes, unsigned count)
{
    return peek_bytes((const char *)bytes) << (64 - 8 * count);
}

/* Whether 1 to 8 bytes within the page are BYTE_READ or BYTE_CERTAIN, and so in the simulator's memory too.
 */
static bool is_known(const KnownPage *page, size_t at, unsigned count)
{
    _Static_assert(BYTE_READ == 2 && BYTE_CERTAIN == 3, "they share a bit");
    return (~peek_bytes((const char *)page->knowledge + at) & UINT64_C(0x0202020202020202))
               << (64 - 8 * count) ==
           0;
}

/* The size of a record that gives 1 to 8 bytes from its address on, all in one page; otherwise 0. */
static unsigned plain_size(const TraceAccess *access)
{
    unsigned size = __builtin_ctz(~(unsigned)access->given);
    bool is_plain = access->accessed == (1u << size) - 1 && size <= 8 &&
                    access->physical % KNOWN_PAGE_BYTES + size <= KNOWN_PAGE_BYTES;
    return is_plain ? size : 0;
}

/* ---- Code */

/* The halfword at an address, and the least that is known about either of its bytes. */
static Knowledge recall_halfword(Lockstep *lockstep, uint64_t physical, uint16_t *halfword)
{
    const KnownPage *page = known_page(&lockstep->memory, physical);
    size_t at = physical % KNOWN_PAGE_BYTES & ~(size_t)1;
    memcpy(halfword, page->bytes + at, 2);
    return page->knowledge[at] < page->knowledge[at + 1] ? page->knowledge[at] : page->knowledge[at + 1];
}

static Knowledge recall_opcode(Lockstep *lockstep, const TraceInstruction *instruction, uint32_t *opcode)
{
    uint16_t first, second;
    Knowledge knowledge = recall_halfword(lockstep, instruction->physical, &first);
    bool is_thumb = instruction->isa == HALFSTEP_T32;
    *opcode = first;
    if (is_thumb && !starts_wide_t32(first))
        return knowledge;
    Knowledge rest = recall_halfword(
        lockstep, physical_byte(lockstep, instruction->address, instruction->physical, 2), &second);
    *opcode = is_thumb ? (uint32_t)first << 16 | second : (uint32_t)second << 16 | first;
    return rest < knowledge ? rest : knowledge;
}

static void learn_opcode(Lockstep *lockstep, const TraceInstruction *instruction)
{
    uint8_t bytes[4] = {0};
    place_opcode(lockstep->machine,
                 &(Executed){0, instruction->address, instruction->opcode, instruction->isa, 0});
    halfstep_read_memory(lockstep->machine, instruction->address, bytes, instruction->size);
    for (unsigned i = 0; i < instruction->size; i++)
        known_memory_set(&lockstep->memory,
                         physical_byte(lockstep, instruction->address, instruction->physical, i), bytes[i],
                         BYTE_CERTAIN);
    known_page(&lockstep->memory, instruction->physical)->is_ram = true;
}

SELDOM static bool settle_new_opcode(Lockstep *lockstep)
{
    TraceInstruction *instruction = &lockstep->trace.instruction;
    uint32_t known;
    Knowledge knowledge = recall_opcode(lockstep, instruction, &known);
    if (!instruction->size) {
        instruction->opcode = known;
        return knowledge != BYTE_UNSEEN;
    }
    /* A 32-bit T32 instruction that crosses into another page may have its second half anywhere. */
    bool is_split = !lockstep->translates && instruction->physical != instruction->address &&
                    instruction->address % KNOWN_PAGE_BYTES == KNOWN_PAGE_BYTES - 2;
    /* Once the MMU is on, a virtual address alone does not say which memory the code is in. */
    if (is_split || (lockstep->has_translated && instruction->physical == instruction->address))
        return true;
    if (knowledge >= BYTE_READ) {
        tally(lockstep, TALLY_OPCODES, 1);
        if (known == instruction->opcode)
            return true;
        Difference *difference =
            divergence_add(&lockstep->divergence, DIFFERENT_OPCODE, instruction->opcode_line);
        strcpy(difference->what, "opcode");
        difference->expected = instruction->opcode;
        difference->actual = known;
        difference->size = (known | instruction->opcode) >> 16 || instruction->isa != HALFSTEP_T32 ? 4 : 2;
        bool has_program = lockstep->check->options->program;
        Executed other = {0, instruction->address, known, instruction->isa, 0};
        snprintf(difference->note, sizeof difference->note, "by %s, memory holds \"%.140s\"%s",
                 has_program ? "the program and the trace so far" : "the trace so far",
                 disassemble_executed(&other, true).text,
                 has_program ? "; is this the program that was traced?" : "");
    }
    learn_opcode(lockstep, instruction);
    return true;
}

bool settle_opcode(Lockstep *lockstep)
{
    const TraceInstruction *instruction = &lockstep->trace.instruction;
    const KnownPage *page = known_page(&lockstep->memory, instruction->physical);
    size_t at = instruction->physical % KNOWN_PAGE_BYTES;
    if (!instruction->size || at > KNOWN_PAGE_BYTES - 4 || !is_known(page, at, instruction->size) ||
        lockstep->has_translated)
        return settle_new_opcode(lockstep);
    uint32_t known;
    memcpy(&known, page->bytes + at, sizeof known);
    if (instruction->isa == HALFSTEP_T32)
        known = instruction->size == 2 ? known & 0xffff : known << 16 | known >> 16;
    if (known != instruction->opcode)
        return settle_new_opcode(lockstep);
    tally(lockstep, TALLY_OPCODES, 1);
    return true;
}

/* ---- Loads */

static void copy_to_machine(Lockstep *lockstep, uint64_t address, const uint8_t bytes[16], unsigned set)
{
    while (set) {
        unsigned first = __builtin_ctz(set), count = __builtin_ctz(~(set >> first));
        halfstep_write_memory(lockstep->machine, address + first, bytes + first, count);
        set &= ~0u << (first + count);
    }
}

/* The usual load reads what is known, and needs no copying. */
static bool is_as_known(Lockstep *lockstep, const TraceAccess *load)
{
    unsigned size = plain_size(load);
    if (!size || lockstep->has_translated || lockstep->ignore->data.count)
        return false;
    const KnownPage *page = known_page(&lockstep->memory, load->physical);
    size_t at = load->physical % KNOWN_PAGE_BYTES;
    if (load->is_device || !is_known(page, at, size) ||
        low_bytes(page->bytes + at, size) != low_bytes(load->bytes, size))
        return false;
    tally(lockstep, TALLY_LOADED_BYTES, size);
    return true;
}

SELDOM static void settle_load(Lockstep *lockstep, const TraceAccess *load)
{
    uint8_t ours[16];
    bool differs = false, is_device = load->is_device, has_changed = false;
    memcpy(ours, load->bytes, sizeof ours);
    for (unsigned set = load->given; set; set &= set - 1) {
        unsigned i = __builtin_ctz(set);
        KnownPage *page =
            known_page(&lockstep->memory, physical_byte(lockstep, load->address, load->physical, i));
        size_t at = (load->physical + i) % KNOWN_PAGE_BYTES;
        if (lockstep->translates && lockstep->uses_mmu) /* a table walk may have updated a descriptor */
            halfstep_read_memory(lockstep->machine, load->address + i, page->bytes + at, 1);
        if (is_ignored(lockstep, load->address + i)) {
            tally(lockstep, TALLY_IGNORED, set == load->given);
        } else if (page->knowledge[at] < BYTE_READ) {
            page->knowledge[at] = BYTE_READ;
            tally(lockstep, TALLY_LEARNED_BYTES, 1);
        } else if (page->bytes[at] == load->bytes[i]) {
            tally(lockstep, TALLY_LOADED_BYTES, 1);
        } else if (load->is_device || (!page->is_ram && (page->knowledge[at] == BYTE_READ ||
                                                         is_device_address(load->physical)))) {
            is_device = has_changed = true;
        } else {
            differs = true;
            ours[i] = page->bytes[at];
        }
        page->bytes[at] = load->bytes[i];
    }
    tally(lockstep, TALLY_UNSPECIFIED, is_device);
    if (has_changed)
        lockstep->changed_load_line = load->line;
    if (differs)
        add_values(
            lockstep, load, ours,
            "the trace reads a value that was not put there; if this is a device, --ignore its addresses");
    copy_to_machine(lockstep, load->address, load->bytes, load->given);
}

void settle_loads(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    if (lockstep->translates)
        locate_accesses(lockstep);
    for (const TraceAccess *access = trace->accesses; access < trace->accesses + trace->access_count;
         access++) {
        lockstep->has_translated |= !lockstep->translates && access->physical != access->address;
        if (!access->is_write && !is_as_known(lockstep, access))
            settle_load(lockstep, access);
    }
}

/* The record that has a byte, with its index there in `*i`. */
static const TraceAccess *find_in_trace(const TraceStep *trace, uint64_t address, bool is_write, unsigned *i)
{
    for (const TraceAccess *access = trace->accesses; access < trace->accesses + trace->access_count;
         access++) {
        *i = (unsigned)(address - access->address);
        if (access->is_write == is_write && address - access->address < 16 && access->accessed >> *i & 1)
            return access;
    }
    return NULL;
}

static const HalfstepAccess *find_in_step(const HalfstepStep *step, uint64_t address, bool is_write)
{
    for (const HalfstepAccess *access = step->accesses + step->access_count; access-- > step->accesses;)
        if (access->is_write == is_write && address - access->address < access->size)
            return access;
    return NULL;
}

/* The first record of a load of which the simulator does not make all. */
static const TraceAccess *stray_load(const Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    for (const TraceAccess *access = trace->accesses; access < trace->accesses + trace->access_count;
         access++)
        for (unsigned set = access->is_write ? 0 : access->accessed; set; set &= set - 1)
            if (!find_in_step(lockstep->step, access->address + __builtin_ctz(set), false))
                return access;
    return NULL;
}

Tally doubt_about_loads(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    for (const HalfstepAccess *load = step->accesses; load < step->accesses + step->access_count; load++) {
        for (uint64_t offset = 0; offset < load->size && !load->is_write; offset++) {
            uint64_t address = load->address + offset;
            unsigned i;
            const TraceAccess *shown = find_in_trace(&lockstep->trace, address, false, &i);
            if (shown && shown->given >> i & 1)
                continue;
            if (is_ignored(lockstep, address))
                return TALLY_IGNORED;
            if (!shown && stray_load(lockstep))
                return TALLY_COUNT;
            uint64_t physical = physical_byte(lockstep, load->address, load->physical, offset);
            const KnownPage *page = known_page(&lockstep->memory, physical);
            if (!page->is_ram && is_device_address(physical))
                return TALLY_UNSPECIFIED;
            if (shown || page->knowledge[address % KNOWN_PAGE_BYTES] < BYTE_READ || lockstep->has_translated)
                return TALLY_UNKNOWN_INPUTS;
        }
    }
    return TALLY_COUNT;
}

void blame_loads(Lockstep *lockstep)
{
    const TraceAccess *stray = stray_load(lockstep);
    if (stray)
        add_difference(lockstep, DIFFERENT_LOAD, stray->line, stray->address + __builtin_ctz(stray->accessed),
                       "the trace reads it, and halfstep does not");
    else if (lockstep->changed_load_line)
        divergence_add_note(&lockstep->divergence, DIFFERENT_LOAD, lockstep->changed_load_line, "load",
                            "the trace read another value here before");
}

/* ---- Stores */

/* Whether a store may be of a register whose value the trace has not given. */
static bool stores_unknown_value(Lockstep *lockstep, const HalfstepAccess *store)
{
    const HalfstepStep *step = lockstep->step;
    if (!has_unknown_inputs(lockstep) || step->vector_read[0] || step->vector_read[1])
        return results_are_open(lockstep);
    for (uint32_t set = step->general_read & lockstep->unknown_before.general; set; set &= set - 1)
        if (!((lockstep->before.values[__builtin_ctz(set)] ^ store->value) & byte_mask(store->size)))
            return results_are_open(lockstep);
    return false;
}

/* An unknown input may move the stores, but cannot change how much is stored. */
static bool stores_may_differ(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    const HalfstepStep *step = lockstep->step;
    if (step_without_abort(lockstep))
        return true;
    int surplus = 0;
    for (unsigned i = 0; i < trace->access_count; i++)
        surplus += trace->accesses[i].is_write ? __builtin_popcount(trace->accesses[i].accessed) : 0;
    for (unsigned i = 0; i < step->access_count; i++)
        surplus -= step->accesses[i].is_write ? step->accesses[i].size : 0;
    bool is_conditional = step->skipped || trace->instruction.skipped;
    return (!surplus || is_conditional || !has_unknown_inputs(lockstep)) && results_are_open(lockstep);
}

SELDOM static void compare_store(Lockstep *lockstep, const TraceAccess *store)
{
    uint8_t ours[16];
    bool differs = false, is_stray = false;
    unsigned compared = 0;
    const HalfstepAccess *own = NULL;
    memcpy(ours, store->bytes, sizeof ours);
    for (unsigned set = store->accessed; set; set &= set - 1) {
        unsigned i = __builtin_ctz(set);
        uint64_t address = store->address + i;
        if (!own || address - own->address >= own->size)
            own = find_in_step(lockstep->step, address, true);
        uint8_t byte = own ? (uint8_t)(own->value >> 8 * (address - own->address)) : 0;
        bool is_given = store->given >> i & 1, agrees = own && is_given && byte == store->bytes[i];
        lockstep->must_adopt |= !agrees;
        if (is_ignored(lockstep, address)) {
            tally(lockstep, TALLY_IGNORED, set == store->accessed);
        } else if (agrees) {
            compared++;
        } else if (!own) {
            is_stray |= !stores_may_differ(lockstep);
        } else if (is_given && !stores_unknown_value(lockstep, own)) {
            compared++;
            differs = true;
            ours[i] = byte;
        }
    }
    tally(lockstep, TALLY_STORED_BYTES, compared);
    if (is_stray)
        add_difference(lockstep, DIFFERENT_STORE, store->line,
                       store->address + __builtin_ctz(store->accessed),
                       "the trace writes it, and halfstep does not");
    else if (differs)
        add_values(lockstep, store, ours, "");
}

static bool is_in_trace(const Lockstep *lockstep, const HalfstepAccess *store)
{
    for (unsigned offset = 0, i; offset < store->size; offset++) {
        const TraceAccess *shown = find_in_trace(&lockstep->trace, store->address + offset, true, &i);
        if (shown)
            offset += __builtin_ctz(~((unsigned)shown->accessed >> i)) - 1;
        else if (!is_ignored(lockstep, store->address + offset))
            return false;
    }
    return true;
}

SELDOM static void report_unseen_store(Lockstep *lockstep, const HalfstepAccess *store)
{
    bool is_omitted = lockstep->dialect == DIALECT_QEMU ||
                      (is_dc_zva(lockstep->decoded) && lockstep->dialect != DIALECT_HALFSTEP);
    bool is_sure = is_omitted && !has_unknown_inputs(lockstep);
    for (unsigned i = 0; i < store->size; i++)
        known_memory_set(&lockstep->memory, physical_byte(lockstep, store->address, store->physical, i),
                         (uint8_t)(store->value >> 8 * i), is_sure ? BYTE_CERTAIN : BYTE_STALE);
    if (is_omitted) {
        tally(lockstep, TALLY_OMITTED_WRITES, 1);
        if (lockstep->has_translated)
            known_memory_forget(&lockstep->memory, 0, UINT64_MAX);
    } else if (!stores_may_differ(lockstep)) {
        /* If the trace has stored somewhere else, that record is the better place to look. */
        uint64_t line = lockstep->executed.line;
        for (unsigned i = 0; i < lockstep->divergence.difference_count; i++)
            if (lockstep->divergence.differences[i].kind == DIFFERENT_STORE)
                line = lockstep->divergence.differences[i].line;
        Difference *difference = add_difference(lockstep, DIFFERENT_STORE, line, store->address,
                                                "halfstep writes it, and the trace does not");
        difference->actual = store->value;
        difference->size = store->size;
        difference->is_unwritten = true;
    }
}

/* The usual case: the trace has the simulator's accesses, one for one. */
static bool accesses_correspond(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    unsigned stored = 0;
    if (step->access_count != lockstep->trace.access_count || lockstep->ignore->data.count)
        return false;
    for (unsigned i = 0; i < step->access_count; i++) {
        const HalfstepAccess *own = &step->accesses[i];
        const TraceAccess *shown = &lockstep->trace.accesses[i];
        if (own->is_write != shown->is_write)
            return false;
        if (!own->is_write)
            continue;
        unsigned size = plain_size(shown);
        if (!size || own->address != shown->address || own->size != size ||
            own->value << (64 - 8 * size) != low_bytes(shown->bytes, size))
            return false;
        stored += own->size;
    }
    tally(lockstep, TALLY_STORED_BYTES, stored);
    return true;
}

static bool is_ldp(const Lockstep *lockstep)
{
    const DecodedOpcode *decoded = lockstep->decoded;
    return lockstep->step->isa == HALFSTEP_A64 && step_has_class(lockstep, HALFSTEP_CLASS_PAIR) &&
           !has_class(decoded, HALFSTEP_CLASS_STORE) && !has_class(decoded, HALFSTEP_CLASS_EXCLUSIVE);
}

void compare_stores(Lockstep *lockstep)
{
    if (accesses_correspond(lockstep))
        return;
    const HalfstepStep *step = lockstep->step;
    TraceStep *trace = &lockstep->trace;
    for (TraceAccess *access = trace->accesses; access < trace->accesses + trace->access_count; access++) {
        if (access->is_write && lockstep->dialect == DIALECT_GEM5 && is_ldp(lockstep))
            access->accessed = access->given = 0; /* it logs LDP as a store */
        else if (access->is_write)
            compare_store(lockstep, access);
    }
    for (const HalfstepAccess *access = step->accesses; access < step->accesses + step->access_count;
         access++)
        if (access->is_write && !is_in_trace(lockstep, access))
            report_unseen_store(lockstep, access);
}

void forget_own_stores(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    for (const HalfstepAccess *access = step->accesses; access < step->accesses + step->access_count;
         access++)
        if (access->is_write)
            known_memory_forget(&lockstep->memory, access->physical, access->size);
}

void adopt_stores(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    for (const TraceAccess *store = trace->accesses; store < trace->accesses + trace->access_count; store++) {
        KnownPage *page = NULL;
        for (unsigned set = store->is_write ? store->accessed : 0; set; set &= set - 1) {
            unsigned i = __builtin_ctz(set);
            size_t at = (store->physical + i) % KNOWN_PAGE_BYTES;
            if (!page || store->physical + i - page->base >= KNOWN_PAGE_BYTES)
                page = known_page(&lockstep->memory,
                                  physical_byte(lockstep, store->address, store->physical, i));
            page->bytes[at] = store->bytes[i];
            page->knowledge[at] = store->given >> i & 1 ? BYTE_CERTAIN : BYTE_STALE;
        }
        if (page && lockstep->must_adopt)
            copy_to_machine(lockstep, store->address, store->bytes, store->given);
    }
}
