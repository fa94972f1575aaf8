#include "sim/devices/gic.h"

#include "isa/system/control.h"

GicView gic_view(const Cpu *cpu)
{
    return cpu->sys.highest_el < 3 ? GIC_PLAIN : is_secure(cpu) ? GIC_SECURE : GIC_NON_SECURE;
}

static uint32_t visible(const GicInterrupts *interrupts, unsigned word, GicView view)
{
    return word >= GIC_WORDS ? 0 : view == GIC_NON_SECURE ? interrupts->group1[word] : ~0u;
}

bool gic_is_visible(const GicInterrupts *interrupts, unsigned id, GicView view)
{
    return bit(visible(interrupts, id / 32, view), id % 32);
}

bool gic_drive_line(GicInterrupts *interrupts, unsigned id, bool level)
{
    if (bitmap_has(interrupts->level, id) == level)
        return false;
    if (level && bitmap_has(interrupts->edge, id))
        bitmap_put(interrupts->latched, id, true);
    bitmap_put(interrupts->level, id, level);
    return true;
}

bool gic_set_line(const DeviceContext *context, unsigned id, bool level)
{
    return gic_drive_line(context->state, id, level);
}

void gic_activate(GicInterrupts *interrupts, unsigned id)
{
    bitmap_put(interrupts->latched, id, false);
    bitmap_put(interrupts->active, id, true);
}

static uint32_t pending(const GicInterrupts *interrupts, unsigned word)
{
    return interrupts->latched[word] | (interrupts->level[word] & ~interrupts->edge[word]);
}

unsigned gic_highest_pending(const GicInterrupts *interrupts, GicForwards *forwards, unsigned priority_mask)
{
    unsigned best = SPURIOUS, best_priority = priority_mask;
    for (unsigned word = 0; word < GIC_WORDS; word++) {
        uint32_t candidates =
            pending(interrupts, word) & interrupts->enabled[word] & ~interrupts->active[word];
        for (; candidates; candidates &= candidates - 1) {
            unsigned id = 32 * word + lowest_bit(candidates);
            if (interrupts->priority[id] < best_priority && forwards(interrupts, id))
                best = id, best_priority = interrupts->priority[id];
        }
    }
    return best;
}

static uint32_t read_bitmap(const GicInterrupts *interrupts, unsigned offset, GicView view)
{
    unsigned word = offset % 0x80 / 4;
    uint32_t mask = visible(interrupts, word, view);
    if (!mask)
        return 0;
    if (offset < GICD_ISENABLER)
        return view == GIC_NON_SECURE ? 0 : interrupts->group1[word];
    if (offset < GICD_ISPENDR)
        return interrupts->enabled[word] & mask;
    return (offset < GICD_ISACTIVER ? pending(interrupts, word) : interrupts->active[word]) & mask;
}

uint32_t gic_read_interrupts(const GicInterrupts *interrupts, unsigned offset, GicView view)
{
    uint32_t value = 0;
    switch (offset) {
    case GICD_IGROUPR ... GICD_IPRIORITYR - 1: return read_bitmap(interrupts, offset, view);
    case GICD_IPRIORITYR ... GICD_IPRIORITYR + GIC_INTERRUPTS - 1:
        for (unsigned i = 0, id = offset - GICD_IPRIORITYR; i < 4; i++, id++)
            if (gic_is_visible(interrupts, id, view))
                value |= (uint32_t)(uint8_t)(interrupts->priority[id] << (view == GIC_NON_SECURE)) << 8 * i;
        return value;
    case GICD_ICFGR ... GICD_ICFGR + GIC_INTERRUPTS / 4 - 1:
        for (unsigned i = 0, id = (offset - GICD_ICFGR) * 4; i < 16; i++, id++)
            if (gic_is_visible(interrupts, id, view) && bitmap_has(interrupts->edge, id))
                value |= 2u << 2 * i;
        return value;
    default: return 0;
    }
}

static void write_bitmap(GicInterrupts *interrupts, unsigned offset, uint32_t value, uint32_t mask,
                         GicView view)
{
    unsigned word = offset % 0x80 / 4;
    mask &= visible(interrupts, word, view);
    if (!mask)
        return;
    value &= mask;
    switch (offset - 4 * word) {
    case GICD_IGROUPR:
        if (view != GIC_NON_SECURE)
            interrupts->group1[word] = (interrupts->group1[word] & ~mask) | value;
        break;
    case GICD_ISENABLER: interrupts->enabled[word] |= value; break;
    case GICD_ICENABLER: interrupts->enabled[word] &= ~value; break;
    case GICD_ISPENDR: interrupts->latched[word] |= value; break;
    case GICD_ICPENDR: interrupts->latched[word] &= ~value; break;
    case GICD_ISACTIVER: interrupts->active[word] |= value; break;
    case GICD_ICACTIVER: interrupts->active[word] &= ~value; break;
    }
}

void gic_write_interrupts(GicInterrupts *interrupts, unsigned offset, uint32_t value, uint32_t mask,
                          GicView view)
{
    switch (offset) {
    case GICD_IGROUPR ... GICD_IPRIORITYR - 1: write_bitmap(interrupts, offset, value, mask, view); break;
    case GICD_IPRIORITYR ... GICD_IPRIORITYR + GIC_INTERRUPTS - 1:
        for (unsigned i = 0, id = offset - GICD_IPRIORITYR; i < 4; i++, id++)
            if (bit(mask, 8 * i) && gic_is_visible(interrupts, id, view))
                interrupts->priority[id] = priority_as_stored(value >> 8 * i, view);
        break;
    case GICD_ICFGR + 4 ... GICD_ICFGR + GIC_INTERRUPTS / 4 - 1: /* an SGI is always edge-triggered */
        for (unsigned i = 0, id = (offset - GICD_ICFGR) * 4; i < 16; i++, id++)
            if (bit(mask, 2 * i) && gic_is_visible(interrupts, id, view))
                bitmap_put(interrupts->edge, id, bit(value, 2 * i + 1));
        break;
    }
}
