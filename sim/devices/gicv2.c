/* A GICv2 interrupt controller with one CPU interface. */
#include "sim/devices/gic.h"

typedef struct Gic {
    GicInterrupts interrupts;
    uint32_t active_priorities[4]; /* a bit for each even priority */
    uint32_t distributor_control, cpu_control;
    uint8_t priority_mask, binary_point[2];
} Gic;

enum { CPU_INTERFACE_OFFSET = 0x10000, OTHER_GROUP = 1022 };
enum { GICD_SGIR = 0xf00, GICD_CPENDSGIR = 0xf10, GICD_SPENDSGIR = 0xf20, GICD_ID = 0xfd0 };

enum {
    GICC_CTLR = 0x00,
    GICC_PMR = 0x04,
    GICC_BPR = 0x08,
    GICC_IAR = 0x0c,
    GICC_EOIR = 0x10,
    GICC_RPR = 0x14,
    GICC_HPPIR = 0x18,
    GICC_ABPR = 0x1c,
    GICC_AIAR = 0x20,
    GICC_AEOIR = 0x24,
    GICC_AHPPIR = 0x28,
    GICC_APR = 0xd0,
    GICC_IIDR = 0xfc,
    GICC_DIR = 0x1000,
};

/* Positions in GICC_CTLR, after the enables of the two groups. */
enum { ACK_CTL = 2, FIQ_EN = 3, CBPR = 4, EOI_MODE = 9, EOI_MODE_NS = 10 };

static void reset(void *state)
{
    *(Gic *)state = (Gic){.interrupts = {.enabled = {SOFTWARE_INTERRUPTS}, .edge = {SOFTWARE_INTERRUPTS}},
                          .binary_point = {0, 1}};
}

static unsigned group_of(const Gic *gic, unsigned id)
{
    return bitmap_has(gic->interrupts.group1, id);
}

static bool is_visible(const Gic *gic, unsigned id, GicView view)
{
    return gic_is_visible(&gic->interrupts, id, view);
}

static unsigned running_priority(const Gic *gic)
{
    for (unsigned word = 0; word < COUNT(gic->active_priorities); word++)
        if (gic->active_priorities[word])
            return 2 * (32 * word + lowest_bit(gic->active_priorities[word]));
    return IDLE_PRIORITY;
}

/* The part of an interrupt's priority that decides preemption. */
static unsigned group_priority(const Gic *gic, unsigned id)
{
    bool uses_alias = group_of(gic, id) && !bit(gic->cpu_control, CBPR);
    return gic->interrupts.priority[id] &
           ~ones(uses_alias ? gic->binary_point[1] : gic->binary_point[0] + 1u);
}

static bool forwards(const void *state, unsigned id)
{
    const Gic *gic = state;
    return bit(gic->distributor_control, group_of(gic, id));
}

static unsigned highest_pending(const Gic *gic)
{
    unsigned best = gic_highest_pending(&gic->interrupts, forwards, gic->priority_mask);
    return best != SPURIOUS && bit(gic->cpu_control, group_of(gic, best)) ? best : SPURIOUS;
}

static bool preempts(const Gic *gic, unsigned id)
{
    return id < GIC_INTERRUPTS && group_priority(gic, id) < running_priority(gic);
}

static InterruptSignal signal_of(const Gic *gic)
{
    unsigned id = highest_pending(gic);
    if (!preempts(gic, id))
        return SIGNAL_NONE;
    return !group_of(gic, id) && bit(gic->cpu_control, FIQ_EN) ? SIGNAL_FIQ : SIGNAL_IRQ;
}

static uint32_t read_distributor(const Gic *gic, unsigned offset, GicView view)
{
    static const uint8_t identification[] = {0x04, 0, 0, 0, 0x90, 0xb4, 0x2b, 0x00, 0x0d, 0xf0, 0x05, 0xb1};
    uint32_t value = 0;
    switch (offset) {
    case GICD_CTLR: return gic->distributor_control >> (view == GIC_NON_SECURE);
    case GICD_TYPER: return (view != GIC_PLAIN) << 10 | (GIC_WORDS - 1);
    case GICD_IIDR: return ARM_IMPLEMENTER;
    case GICD_CPENDSGIR ... GICD_SPENDSGIR + 15:
        for (unsigned i = 0, id = offset % 16; i < 4; i++, id++)
            value |= (is_visible(gic, id, view) && bitmap_has(gic->interrupts.latched, id)) << 8 * i;
        return value;
    case GICD_ID ... 0xfff: return identification[(offset - GICD_ID) / 4];
    default: return gic_read_interrupts(&gic->interrupts, offset, view);
    }
}

static void send_software_interrupt(Gic *gic, uint32_t value, GicView view)
{
    enum { TO_LIST, TO_OTHERS, TO_SELF };
    unsigned filter = bits(value, 25, 24), id = value & 15;
    if ((filter == TO_SELF || (filter == TO_LIST && bit(value, 16))) && is_visible(gic, id, view))
        bitmap_put(gic->interrupts.latched, id, true);
}

static void write_distributor(Gic *gic, unsigned offset, uint32_t value, uint32_t mask, GicView view)
{
    switch (offset) {
    case GICD_CTLR:
        if (mask & 1)
            gic->distributor_control =
                view == GIC_NON_SECURE ? (gic->distributor_control & 1) | (value & 1) << 1 : value & 3;
        break;
    case GICD_ISENABLER:
    case GICD_ICENABLER:
    case GICD_ISPENDR:
    case GICD_ICPENDR:
        gic_write_interrupts(&gic->interrupts, offset, value, mask & ~SOFTWARE_INTERRUPTS, view);
        break;
    case GICD_SGIR: send_software_interrupt(gic, value, view); break;
    case GICD_CPENDSGIR ... GICD_SPENDSGIR + 15:
        for (unsigned i = 0, id = offset % 16; i < 4; i++, id++)
            if (bit(value & mask, 8 * i) && is_visible(gic, id, view))
                bitmap_put(gic->interrupts.latched, id, offset >= GICD_SPENDSGIR);
        break;
    default: gic_write_interrupts(&gic->interrupts, offset, value, mask, view); break;
    }
}

static unsigned highest_pending_as_seen(const Gic *gic, GicView view)
{
    unsigned id = highest_pending(gic);
    if (!is_visible(gic, id, view))
        return SPURIOUS;
    return group_of(gic, id) && view != GIC_NON_SECURE && !bit(gic->cpu_control, ACK_CTL) ? OTHER_GROUP : id;
}

static unsigned acknowledge(Gic *gic, GicView view)
{
    if (!preempts(gic, highest_pending(gic)))
        return SPURIOUS;
    unsigned id = highest_pending_as_seen(gic, view);
    if (id < GIC_INTERRUPTS) {
        gic_activate(&gic->interrupts, id);
        bitmap_put(gic->active_priorities, group_priority(gic, id) / 2, true);
    }
    return id;
}

static void deactivate(Gic *gic, unsigned id, GicView view)
{
    if (is_visible(gic, id, view))
        bitmap_put(gic->interrupts.active, id, false);
}

static void end_interrupt(Gic *gic, unsigned id, GicView view)
{
    unsigned running = running_priority(gic);
    if (!is_visible(gic, id, view) || running == IDLE_PRIORITY)
        return;
    bitmap_put(gic->active_priorities, running / 2, false);
    if (!bit(gic->cpu_control, view == GIC_NON_SECURE ? EOI_MODE_NS : EOI_MODE))
        deactivate(gic, id, view);
}

static uint32_t read_cpu_interface(Gic *gic, unsigned offset, GicView view)
{
    bool non_secure = view == GIC_NON_SECURE;
    unsigned running = running_priority(gic);
    switch (offset) {
    case GICC_CTLR: return non_secure ? gic->cpu_control >> 1 & (1 | 1 << EOI_MODE) : gic->cpu_control;
    case GICC_PMR: return priority_as_seen(gic->priority_mask, view);
    case GICC_BPR: return gic->binary_point[non_secure];
    case GICC_IAR: return acknowledge(gic, view);
    case GICC_RPR: return running == IDLE_PRIORITY ? 0xff : priority_as_seen(running, view);
    case GICC_HPPIR: return highest_pending_as_seen(gic, view);
    case GICC_ABPR: return non_secure ? 0 : gic->binary_point[1];
    case GICC_AIAR: return non_secure ? 0 : acknowledge(gic, GIC_NON_SECURE);
    case GICC_AHPPIR: return non_secure ? 0 : highest_pending_as_seen(gic, GIC_NON_SECURE);
    case GICC_APR ... GICC_APR + 15: return non_secure ? 0 : gic->active_priorities[(offset - GICC_APR) / 4];
    case GICC_IIDR: return 0x2043b;
    default: return 0;
    }
}

static void write_cpu_interface(Gic *gic, unsigned offset, uint32_t value, GicView view)
{
    bool non_secure = view == GIC_NON_SECURE;
    uint32_t control_bits = non_secure ? 2 | 1 << EOI_MODE_NS : view == GIC_SECURE ? 0x61f : 0x21f;
    if (non_secure && offset >= GICC_ABPR && offset != GICC_DIR)
        return;
    switch (offset) {
    case GICC_CTLR:
        gic->cpu_control = (gic->cpu_control & ~control_bits) | (value << non_secure & control_bits);
        break;
    case GICC_PMR:
        if (!non_secure || gic->priority_mask & 0x80)
            gic->priority_mask = priority_as_stored(value, view);
        break;
    case GICC_BPR:
    case GICC_ABPR:
        if (offset == GICC_BPR && !non_secure)
            gic->binary_point[0] = value & 7;
        else
            gic->binary_point[1] = value & 7 ? value & 7 : 1;
        break;
    case GICC_EOIR: end_interrupt(gic, value & 0x3ff, view); break;
    case GICC_AEOIR: end_interrupt(gic, value & 0x3ff, GIC_NON_SECURE); break;
    case GICC_APR ... GICC_APR + 15: gic->active_priorities[(offset - GICC_APR) / 4] = value; break;
    case GICC_DIR: deactivate(gic, value & 0x3ff, view); break;
    }
}

static uint32_t read_word(const DeviceContext *context, unsigned offset)
{
    if (offset >= CPU_INTERFACE_OFFSET)
        return read_cpu_interface(context->state, offset - CPU_INTERFACE_OFFSET, gic_view(context->cpu));
    return read_distributor(context->state, offset, gic_view(context->cpu));
}

static void write_word(const DeviceContext *context, unsigned offset, uint32_t value, uint32_t mask)
{
    if (offset < CPU_INTERFACE_OFFSET)
        write_distributor(context->state, offset, value, mask, gic_view(context->cpu));
    else if (mask & 1)
        write_cpu_interface(context->state, offset - CPU_INTERFACE_OFFSET, value, gic_view(context->cpu));
}

static InterruptSignal current_signal(const DeviceContext *context)
{
    return signal_of(context->state);
}

static InterruptSignal signal_if_raised(const DeviceContext *context, unsigned id)
{
    Gic copy = *(const Gic *)context->state;
    gic_drive_line(&copy.interrupts, id, true);
    return signal_of(&copy);
}

static const InterruptControllerOps controller = {
    .first_shared = GIC_FIRST_SHARED,
    .last_shared = GIC_INTERRUPTS - 1,
    .set_line = gic_set_line,
    .signal = current_signal,
    .signal_if_raised = signal_if_raised,
};

const DeviceType gicv2_device = {
    .state_size = sizeof(Gic),
    .reset = reset,
    .read_word = read_word,
    .write_word = write_word,
    .controller = &controller,
};
