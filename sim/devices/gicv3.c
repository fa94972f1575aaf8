/* The distributor, which has the shared interrupts, and the redistributor, which has the private ones. */
#include "sim/devices/gicv3.h"

enum { GICD_IGRPMODR = 0xd00, GICD_IROUTER = 0x6000, FIRST_ROUTE = GICD_IROUTER + 8 * GIC_FIRST_SHARED };
enum { GICR_IIDR = 0x04, GICR_TYPER = 0x08, GICR_WAKER = 0x14, SGI_FRAME = 0x10000 };
enum { IDENTIFICATION = 0xffd0, DISTRIBUTOR_PART = 0x92, REDISTRIBUTOR_PART = 0x93 };

/* Masks for GICD_CTLR. The first ARE bit is that of the Security state which looks. */
enum { CTLR_ARE = 0x10, CTLR_ARE_NS = 0x20, CTLR_DS = 0x40 };

GicView gicv3_view(const DeviceContext *context)
{
    const Gicv3 *gic = context->state;
    return gic->security_is_disabled ? GIC_PLAIN : gic_view(context->cpu);
}

GicGroup gicv3_group_of(const Gicv3 *gic, unsigned id)
{
    if (bitmap_has(gic->interrupts.group1, id))
        return GROUP_1_NON_SECURE;
    return bitmap_has(gic->group_modifier, id) && !gic->security_is_disabled ? GROUP_1_SECURE : GROUP_0;
}

/* The processor's affinity is 0.0.0.0. */
static bool forwards(const void *state, unsigned id)
{
    const Gicv3 *gic = state;
    const uint32_t *route = id < GIC_FIRST_SHARED ? NULL : gic->routes[id - GIC_FIRST_SHARED];
    return bit(gic->forwarded_groups, gicv3_group_of(gic, id)) && !(route && route[0] | route[1]);
}

unsigned gicv3_highest_pending(const Gicv3 *gic)
{
    return gic_highest_pending(&gic->interrupts, forwards, 0xff);
}

static void reset(void *state)
{
    Gicv3 *gic = state;
    *gic = (Gicv3){.interrupts.edge = {SOFTWARE_INTERRUPTS}, .is_asleep = true};
    gicv3_reset_cpu_interface(gic);
}

/* ---- What both have */

static uint32_t read_identification(unsigned offset, uint8_t part)
{
    const uint8_t bytes[] = {0x44, 0, 0, 0, part, 0xb4, 0x3b, 0x00, 0x0d, 0xf0, 0x05, 0xb1};
    return bytes[(offset - IDENTIFICATION) / 4];
}

static bool is_group_modifier(unsigned offset)
{
    return offset >= GICD_IGRPMODR && offset < GICD_IGRPMODR + 4 * GIC_WORDS;
}

/* Whether a register of gic.h, or a group modifier, is that of SGIs and PPIs. */
static bool is_private(unsigned offset)
{
    switch (offset) {
    case GICD_IPRIORITYR ... GICD_ICFGR - 1: return offset < GICD_IPRIORITYR + GIC_FIRST_SHARED;
    case GICD_ICFGR ... GICD_IGRPMODR - 1: return offset < GICD_ICFGR + GIC_FIRST_SHARED / 4;
    default: return offset % 0x80 == 0;
    }
}

static uint32_t read_interrupts(const Gicv3 *gic, unsigned offset, GicView view)
{
    if (is_group_modifier(offset))
        return view == GIC_SECURE ? gic->group_modifier[(offset - GICD_IGRPMODR) / 4] : 0;
    return gic_read_interrupts(&gic->interrupts, offset, view);
}

static void write_bits(uint32_t *word, uint32_t value, uint32_t mask)
{
    *word = (*word & ~mask) | (value & mask);
}

static void write_interrupts(Gicv3 *gic, unsigned offset, uint32_t value, uint32_t mask, GicView view)
{
    if (!is_group_modifier(offset))
        gic_write_interrupts(&gic->interrupts, offset, value, mask, view);
    else if (view == GIC_SECURE)
        write_bits(&gic->group_modifier[(offset - GICD_IGRPMODR) / 4], value, mask);
}

/* ---- The distributor */

static unsigned groups_seen(GicView view)
{
    return view == GIC_NON_SECURE ? 1 << GROUP_1_NON_SECURE
                                  : ones(view == GIC_SECURE ? GROUP_COUNT : GROUP_1_SECURE);
}

/* Half of a GICD_IROUTER, or null if the offset is not that of one in view. */
static uint32_t *route_at(Gicv3 *gic, unsigned offset, GicView view)
{
    unsigned id = (offset - GICD_IROUTER) / 8;
    if (offset < FIRST_ROUTE || !gic_is_visible(&gic->interrupts, id, view))
        return NULL;
    return &gic->routes[id - GIC_FIRST_SHARED][offset / 4 % 2];
}

static uint32_t read_distributor_word(const DeviceContext *context, unsigned offset)
{
    enum { SECURITY_EXTN = 1 << 10, ID_BITS_16 = 15 << 19, A3V = 1 << 24, NO_1_OF_N = 1 << 25 };
    Gicv3 *gic = context->state;
    GicView view = gicv3_view(context);
    const uint32_t *route = route_at(gic, offset, view);
    switch (offset) {
    case GICD_CTLR:
        return (gic->forwarded_groups & groups_seen(view)) | CTLR_ARE |
               (view == GIC_SECURE ? CTLR_ARE_NS : 0) | (view == GIC_PLAIN ? CTLR_DS : 0);
    case GICD_TYPER:
        return NO_1_OF_N | A3V | ID_BITS_16 | (view == GIC_PLAIN ? 0 : SECURITY_EXTN) | (GIC_WORDS - 1);
    case GICD_IIDR: return ARM_IMPLEMENTER;
    case IDENTIFICATION ... 0xffff: return read_identification(offset, DISTRIBUTOR_PART);
    default: return route ? *route : is_private(offset) ? 0 : read_interrupts(gic, offset, view);
    }
}

static void write_distributor_word(const DeviceContext *context, unsigned offset, uint32_t value,
                                   uint32_t mask)
{
    Gicv3 *gic = context->state;
    GicView view = gicv3_view(context);
    uint32_t *route = route_at(gic, offset, view);
    if (offset == GICD_CTLR && mask & 1) {
        gic->forwarded_groups = (gic->forwarded_groups & ~groups_seen(view)) | (value & groups_seen(view));
        gic->security_is_disabled |= view == GIC_SECURE && value & CTLR_DS;
    } else if (route) {
        write_bits(route, value, mask & (offset % 8 ? 0xff : 0xffffff));
    } else if (!is_private(offset)) {
        write_interrupts(gic, offset, value, mask, view);
    }
}

const DeviceType gicv3_device = {
    .state_size = sizeof(Gicv3),
    .reset = reset,
    .read_word = read_distributor_word,
    .write_word = write_distributor_word,
    .controller = &gicv3_controller,
};

/* ---- The redistributor */

enum { PROCESSOR_SLEEP = 2, CHILDREN_ASLEEP = 4 };

static uint32_t read_redistributor_word(const DeviceContext *context, unsigned offset)
{
    enum { IS_LAST = 0x10 };
    const Gicv3 *gic = context->state;
    switch (offset) {
    case GICR_IIDR: return ARM_IMPLEMENTER;
    case GICR_TYPER: return IS_LAST;
    case GICR_WAKER: return gic->is_asleep ? PROCESSOR_SLEEP | CHILDREN_ASLEEP : 0;
    case IDENTIFICATION ... 0xffff: return read_identification(offset, REDISTRIBUTOR_PART);
    default: break;
    }
    bool is_interrupts = offset >= SGI_FRAME && is_private(offset - SGI_FRAME);
    return is_interrupts ? read_interrupts(gic, offset - SGI_FRAME, gicv3_view(context)) : 0;
}

static void write_redistributor_word(const DeviceContext *context, unsigned offset, uint32_t value,
                                     uint32_t mask)
{
    Gicv3 *gic = context->state;
    if (offset == GICR_WAKER && mask & PROCESSOR_SLEEP)
        gic->is_asleep = value & PROCESSOR_SLEEP;
    else if (offset >= SGI_FRAME && is_private(offset - SGI_FRAME))
        write_interrupts(gic, offset - SGI_FRAME, value, mask, gicv3_view(context));
}

static void reset_with_distributor(void *state)
{
    (void)state;
}

const DeviceType gicv3_redistributor_device = {
    .is_part_of_controller = true,
    .reset = reset_with_distributor,
    .read_word = read_redistributor_word,
    .write_word = write_redistributor_word,
};
