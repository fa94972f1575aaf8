#include "sim/trace/lockstep/compare_loads.h"

#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/accesses.h"
#include "sim/trace/lockstep/translation.h"

/* The usual load reads what is known, and needs no copying. */
static bool is_as_known(Lockstep *lockstep, const TraceAccess *load)
{
    unsigned size = plain_size(load);
    if (!size || lockstep->has_translated || lockstep->ignore->data.count)
        return false;
    const KnownPage *page = known_page(&lockstep->memory, load->physical);
    size_t at = load->physical % KNOWN_PAGE_BYTES;
    if (load->is_device || !bytes_are_known(page, at, size) ||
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
        if (address_is_ignored(lockstep, load->address + i)) {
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
        add_access_values(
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

void blame_loads(Lockstep *lockstep)
{
    const TraceAccess *stray = stray_load(lockstep);
    if (stray)
        add_access_difference(lockstep, DIFFERENT_LOAD, stray->line,
                              stray->address + __builtin_ctz(stray->accessed),
                              "the trace reads it, and halfstep does not");
    else if (lockstep->changed_load_line)
        divergence_add_note(&lockstep->divergence, DIFFERENT_LOAD, lockstep->changed_load_line, "load",
                            "the trace read another value here before");
}
