/* What both versions of the GIC have: the state of each interrupt, and the registers that show it. A GICv3's
 * distributor and redistributor lay those out as a GICv2's distributor does. */
#pragma once

#include "sim/devices/device.h"

enum { GIC_INTERRUPTS = 288, GIC_WORDS = GIC_INTERRUPTS / 32, GIC_FIRST_SHARED = 32 };
enum { SOFTWARE_INTERRUPTS = 0xffff, SPURIOUS = 1023, IDLE_PRIORITY = 0x100 };

/* Each bitmap has a bit for each interrupt ID. It is the first member of either version's state. */
typedef struct GicInterrupts {
    uint32_t level[GIC_WORDS];   /* the input lines */
    uint32_t latched[GIC_WORDS]; /* pending whatever the line does */
    uint32_t enabled[GIC_WORDS], active[GIC_WORDS], group1[GIC_WORDS], edge[GIC_WORDS];
    uint8_t priority[GIC_INTERRUPTS];
} GicInterrupts;

/* How an access sees the registers. Only a system with EL3 has a Non-secure view. */
typedef enum GicView { GIC_PLAIN, GIC_SECURE, GIC_NON_SECURE } GicView;

enum {
    GICD_CTLR = 0x000,
    GICD_TYPER = 0x004,
    GICD_IIDR = 0x008,
    GICD_IGROUPR = 0x080,
    GICD_ISENABLER = 0x100,
    GICD_ICENABLER = 0x180,
    GICD_ISPENDR = 0x200,
    GICD_ICPENDR = 0x280,
    GICD_ISACTIVER = 0x300,
    GICD_ICACTIVER = 0x380,
    GICD_IPRIORITYR = 0x400,
    GICD_ICFGR = 0xc00,
};

enum { ARM_IMPLEMENTER = 0x43b };

INLINE bool bitmap_has(const uint32_t *bitmap, unsigned id)
{
    return bit(bitmap[id / 32], id % 32);
}

INLINE void bitmap_put(uint32_t *bitmap, unsigned id, bool value)
{
    bitmap[id / 32] = (bitmap[id / 32] & ~(1u << id % 32)) | (uint32_t)value << id % 32;
}

/* Non-secure software sees only the lower half of the priorities, stretched. */
INLINE uint8_t priority_as_seen(uint8_t priority, GicView view)
{
    return view != GIC_NON_SECURE ? priority : priority & 0x80 ? priority << 1 : 0;
}

INLINE uint8_t priority_as_stored(uint8_t priority, GicView view)
{
    return view == GIC_NON_SECURE ? 0x80 | priority >> 1 : priority;
}

GicView gic_view(const Cpu *cpu);
/* Non-secure software sees only Non-secure Group 1. False for an ID that does not exist. */
bool gic_is_visible(const GicInterrupts *interrupts, unsigned id, GicView view);

/* Returns whether that changed the level. */
bool gic_drive_line(GicInterrupts *interrupts, unsigned id, bool level);
/* For InterruptControllerOps. */
bool gic_set_line(const DeviceContext *context, unsigned id, bool level);
void gic_activate(GicInterrupts *interrupts, unsigned id);

/* Whether the distributor passes an interrupt on to this processor. `gic` is the state that holds it. */
typedef bool GicForwards(const void *gic, unsigned id);
/* The most urgent interrupt that is pending, enabled, inactive, forwarded and above a priority, or SPURIOUS.
 */
unsigned gic_highest_pending(const GicInterrupts *interrupts, GicForwards *forwards, unsigned priority_mask);

/* The registers from GICD_IGROUPR to GICD_ICFGR. Any other reads as zero and ignores writes. */
uint32_t gic_read_interrupts(const GicInterrupts *interrupts, unsigned offset, GicView view);
void gic_write_interrupts(GicInterrupts *interrupts, unsigned offset, uint32_t value, uint32_t mask,
                          GicView view);
