#include "sim/trace/lockstep/side_effects.h"

#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/translation.h"
#include "sim/trace/lockstep/unknown_results.h"

static bool recall_word(Lockstep *lockstep, uint64_t address, unsigned size, uint64_t *value)
{
    *value = 0;
    for (unsigned i = 0; i < size; i++) {
        const KnownPage *page = known_page(&lockstep->memory, physical_address(lockstep, address + i));
        if (page->knowledge[(address + i) % KNOWN_PAGE_BYTES] < BYTE_READ)
            return false;
        *value |= (uint64_t)page->bytes[(address + i) % KNOWN_PAGE_BYTES] << 8 * i;
    }
    return true;
}

static void forget_buffer(Lockstep *lockstep, uint64_t address, uint64_t size)
{
    if (size > MAX_FORGOTTEN_BYTES)
        return known_memory_forget(&lockstep->memory, 0, UINT64_MAX);
    for (uint64_t count; size; address += count, size -= count) {
        count = bytes_in_page(address, size);
        known_memory_forget(&lockstep->memory, physical_address(lockstep, address), count);
    }
}

static void forget_semihosting_buffers(Lockstep *lockstep)
{
    enum {
        SYS_READ = 0x06,
        SYS_TMPNAM = 0x0d,
        SYS_GET_CMDLINE = 0x15,
        SYS_HEAPINFO = 0x16,
        SYS_ELAPSED = 0x30
    };
    uint32_t call = (uint32_t)lockstep->before.values[0];
    uint64_t block = (uint64_t)lockstep->before.values[1], buffer = block, size = 8;
    uint64_t width = lockstep->executed.isa == HALFSTEP_A64 ? 8 : 4;
    bool is_known = !lockstep->has_translated && !(lockstep->unknown.general & 2);
    switch (call) {
    case SYS_READ:
    case SYS_TMPNAM:
        is_known = is_known &&
                   recall_word(lockstep, block + (call == SYS_READ ? width : 0), width, &buffer) &&
                   recall_word(lockstep, block + 2 * width, width, &size);
        break;
    case SYS_GET_CMDLINE:
        is_known = is_known && recall_word(lockstep, block, width, &buffer) &&
                   recall_word(lockstep, block + width, width, &size);
        forget_buffer(lockstep, block + width, width);
        break;
    case SYS_HEAPINFO:
        size = 4 * width;
        is_known = is_known && recall_word(lockstep, block, width, &buffer);
        forget_buffer(lockstep, block, size); /* some callers pass the buffer itself */
        break;
    case SYS_ELAPSED: break;
    default: return;
    }
    forget_buffer(lockstep, buffer, is_known ? size : UINT64_MAX);
}

void note_side_effects(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    if (step->semihosting) {
        results_are_unknown(lockstep);
        forget_semihosting_buffers(lockstep);
        lockstep->unknown.general |= lockstep->dialect == DIALECT_GEM5 && !lockstep->trace.write_count;
    }
    unsigned key = lockstep->decoded->system_key;
    if (step->system_write_count && lockstep->decoded->system_kind != SYSTEM_REGISTER_NONE)
        lockstep->system_written[key / 8] |= 1 << key % 8;
    for (unsigned i = 0; i < step->system_write_count; i++)
        note_translation_control(lockstep, step->system_writes[i]);
    const HalfstepStep *whole = step_without_abort(lockstep);
    for (unsigned i = 0; whole && i < whole->access_count; i++)
        if (whole->accesses[i].is_write)
            forget_buffer(lockstep, whole->accesses[i].address, whole->accesses[i].size);
    lockstep->has_taken_exception |= step->exception != NULL;
    /* An abort of the simulator's own replaces all that an earlier exception saved. */
    if (lockstep->translates && step_aborted(step) && !lockstep->has_unknown_results &&
        halfstep_isa(lockstep->machine) == HALFSTEP_A64)
        lockstep->return_is_uncertain = false;
    /* The exception that QEMU took in its place has saved its state elsewhere. */
    if (step->exception && step->unspecified && lockstep->must_resync && lockstep->dialect == DIALECT_QEMU)
        lockstep->return_is_uncertain = true;
    /* A return to code that still has interrupts masked may only be the end of a nested handler. */
    bool returns = step->branched && step->wrote_pstate && !step->exception;
    if (returns && !(halfstep_get(lockstep->machine, HALFSTEP_PSTATE) & PSTATE_I))
        lockstep->return_is_uncertain = false;
}
