/* A GICv2 interrupt controller with one CPU interface. */
#include "isa/system/control.h"
#include "sim/devices/device.h"

enum { GIC_INTERRUPTS = 288, GIC_WORDS = GIC_INTERRUPTS / 32 };

/* Each bitmap has a bit for each interrupt ID. */
typedef struct Gic {
    uint32_t level[GIC_WORDS];   /* the input lines */
    uint32_t latched[GIC_WORDS]; /* pending whatever the line does */
    uint32_t enabled[GIC_WORDS], active[GIC_WORDS], group1[GIC_WORDS], edge[GIC_WORDS];
    uint8_t priority[GIC_INTERRUPTS];
    uint32_t active_priorities[4]; /* a bit for each even priority */
    uint32_t distributor_control, cpu_control;
    uint8_t priority_mask, binary_point[2];
} Gic;

/* How an access sees the registers. Only a system with EL3 has a Non-secure view. */
typedef enum GicView { GIC_PLAIN, GIC_SECURE, GIC_NON_SECURE } GicView;

enum { CPU_INTERFACE_OFFSET = 0x10000 };
enum { SOFTWARE_INTERRUPTS = 0xffff, OTHER_GROUP = 1022, SPURIOUS = 1023, IDLE_PRIORITY = 0x100 };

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
    GICD_SGIR = 0xf00,
    GICD_CPENDSGIR = 0xf10,
    GICD_SPENDSGIR = 0xf20,
    GICD_ID = 0xfd0,
};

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

static bool has(const uint32_t *bitmap, unsigned id)
{
    return bit(bitmap[id / 32], id % 32);
}

static void put(uint32_t *bitmap, unsigned id, bool value)
{
    bitmap[id / 32] = (bitmap[id / 32] & ~(1u << id % 32)) | (uint32_t)value << id % 32;
}

static void reset(void *state)
{
    *(Gic *)state =
        (Gic){.enabled = {SOFTWARE_INTERRUPTS}, .edge = {SOFTWARE_INTERRUPTS}, .binary_point = {0, 1}};
}

static void drive_line(Gic *gic, unsigned id, bool level)
{
    if (level && !has(gic->level, id) && has(gic->edge, id))
        put(gic->latched, id, true);
    put(gic->level, id, level);
}

static uint32_t pending(const Gic *gic, unsigned word)
{
    return gic->latched[word] | (gic->level[word] & ~gic->edge[word]);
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
    bool uses_alias = has(gic->group1, id) && !bit(gic->cpu_control, CBPR);
    return gic->priority[id] & ~ones(uses_alias ? gic->binary_point[1] : gic->binary_point[0] + 1u);
}

static unsigned highest_pending(const Gic *gic)
{
    unsigned best = SPURIOUS, best_priority = gic->priority_mask;
    for (unsigned word = 0; word < GIC_WORDS && gic->distributor_control; word++) {
        uint32_t candidates = pending(gic, word) & gic->enabled[word] & ~gic->active[word];
        for (; candidates; candidates &= candidates - 1) {
            unsigned id = 32 * word + lowest_bit(candidates);
            if (gic->priority[id] < best_priority && bit(gic->distributor_control, has(gic->group1, id)))
                best = id, best_priority = gic->priority[id];
        }
    }
    return best != SPURIOUS && bit(gic->cpu_control, has(gic->group1, best)) ? best : SPURIOUS;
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
    return !has(gic->group1, id) && bit(gic->cpu_control, FIQ_EN) ? SIGNAL_FIQ : SIGNAL_IRQ;
}

/* Non-secure software sees only Group 1, and only the lower half of the priorities, stretched. */
static uint32_t visible(const Gic *gic, unsigned word, GicView view)
{
    return word >= GIC_WORDS ? 0 : view == GIC_NON_SECURE ? gic->group1[word] : ~0u;
}

static bool is_visible(const Gic *gic, unsigned id, GicView view)
{
    return bit(visible(gic, id / 32, view), id % 32);
}

static uint8_t priority_as_seen(uint8_t priority, GicView view)
{
    return view != GIC_NON_SECURE ? priority : priority & 0x80 ? priority << 1 : 0;
}

static uint8_t priority_as_stored(uint8_t priority, GicView view)
{
    return view == GIC_NON_SECURE ? 0x80 | priority >> 1 : priority;
}

static uint32_t read_bitmap(const Gic *gic, unsigned offset, GicView view)
{
    unsigned word = offset % 0x80 / 4;
    uint32_t mask = visible(gic, word, view);
    if (!mask)
        return 0;
    if (offset < GICD_ISENABLER)
        return view == GIC_NON_SECURE ? 0 : gic->group1[word];
    if (offset < GICD_ISPENDR)
        return gic->enabled[word] & mask;
    return (offset < GICD_ISACTIVER ? pending(gic, word) : gic->active[word]) & mask;
}

static uint32_t read_distributor(const Gic *gic, unsigned offset, GicView view)
{
    static const uint8_t identification[] = {0x04, 0, 0, 0, 0x90, 0xb4, 0x2b, 0x00, 0x0d, 0xf0, 0x05, 0xb1};
    uint32_t value = 0;
    switch (offset) {
    case GICD_CTLR: return gic->distributor_control >> (view == GIC_NON_SECURE);
    case GICD_TYPER: return (view != GIC_PLAIN) << 10 | (GIC_WORDS - 1);
    case GICD_IIDR: return 0x43b;
    case GICD_IGROUPR ... GICD_IPRIORITYR - 1: return read_bitmap(gic, offset, view);
    case GICD_IPRIORITYR ... GICD_IPRIORITYR + GIC_INTERRUPTS - 1:
        for (unsigned i = 0, id = offset - GICD_IPRIORITYR; i < 4; i++, id++)
            if (is_visible(gic, id, view))
                value |= (uint32_t)priority_as_seen(gic->priority[id], view) << 8 * i;
        return value;
    case GICD_ICFGR ... GICD_ICFGR + GIC_INTERRUPTS / 4 - 1:
        for (unsigned i = 0, id = (offset - GICD_ICFGR) * 4; i < 16; i++, id++)
            value |= (uint32_t)(is_visible(gic, id, view) && has(gic->edge, id)) << (2 * i + 1);
        return value;
    case GICD_CPENDSGIR ... GICD_SPENDSGIR + 15:
        for (unsigned i = 0, id = offset % 16; i < 4; i++, id++)
            value |= (is_visible(gic, id, view) && has(gic->latched, id)) << 8 * i;
        return value;
    case GICD_ID ... 0xfff: return identification[(offset - GICD_ID) / 4];
    default: return 0;
    }
}

static void write_bitmap(Gic *gic, unsigned offset, uint32_t value, uint32_t mask, GicView view)
{
    unsigned word = offset % 0x80 / 4, block = offset - 4 * word;
    mask &= visible(gic, word, view);
    if (word == 0 && block >= GICD_ISENABLER && block <= GICD_ICPENDR)
        mask &= ~SOFTWARE_INTERRUPTS;
    if (!mask)
        return;
    value &= mask;
    switch (block) {
    case GICD_IGROUPR:
        if (view != GIC_NON_SECURE)
            gic->group1[word] = (gic->group1[word] & ~mask) | value;
        break;
    case GICD_ISENABLER: gic->enabled[word] |= value; break;
    case GICD_ICENABLER: gic->enabled[word] &= ~value; break;
    case GICD_ISPENDR: gic->latched[word] |= value; break;
    case GICD_ICPENDR: gic->latched[word] &= ~value; break;
    case GICD_ISACTIVER: gic->active[word] |= value; break;
    case GICD_ICACTIVER: gic->active[word] &= ~value; break;
    }
}

static void send_software_interrupt(Gic *gic, uint32_t value, GicView view)
{
    enum { TO_LIST, TO_OTHERS, TO_SELF };
    unsigned filter = bits(value, 25, 24), id = value & 15;
    if ((filter == TO_SELF || (filter == TO_LIST && bit(value, 16))) && is_visible(gic, id, view))
        put(gic->latched, id, true);
}

static void write_distributor(Gic *gic, unsigned offset, uint32_t value, uint32_t mask, GicView view)
{
    switch (offset) {
    case GICD_CTLR:
        if (mask & 1)
            gic->distributor_control =
                view == GIC_NON_SECURE ? (gic->distributor_control & 1) | (value & 1) << 1 : value & 3;
        break;
    case GICD_IGROUPR ... GICD_IPRIORITYR - 1: write_bitmap(gic, offset, value, mask, view); break;
    case GICD_IPRIORITYR ... GICD_IPRIORITYR + GIC_INTERRUPTS - 1:
        for (unsigned i = 0, id = offset - GICD_IPRIORITYR; i < 4; i++, id++)
            if (bit(mask, 8 * i) && is_visible(gic, id, view))
                gic->priority[id] = priority_as_stored(value >> 8 * i, view);
        break;
    case GICD_ICFGR + 4 ... GICD_ICFGR + GIC_INTERRUPTS / 4 - 1:
        for (unsigned i = 0, id = (offset - GICD_ICFGR) * 4; i < 16; i++, id++)
            if (bit(mask, 2 * i) && is_visible(gic, id, view))
                put(gic->edge, id, bit(value, 2 * i + 1));
        break;
    case GICD_SGIR: send_software_interrupt(gic, value, view); break;
    case GICD_CPENDSGIR ... GICD_SPENDSGIR + 15:
        for (unsigned i = 0, id = offset % 16; i < 4; i++, id++)
            if (bit(value & mask, 8 * i) && is_visible(gic, id, view))
                put(gic->latched, id, offset >= GICD_SPENDSGIR);
        break;
    }
}

static unsigned highest_pending_as_seen(const Gic *gic, GicView view)
{
    unsigned id = highest_pending(gic);
    if (!is_visible(gic, id, view))
        return SPURIOUS;
    return has(gic->group1, id) && view != GIC_NON_SECURE && !bit(gic->cpu_control, ACK_CTL) ? OTHER_GROUP
                                                                                             : id;
}

static unsigned acknowledge(Gic *gic, GicView view)
{
    if (!preempts(gic, highest_pending(gic)))
        return SPURIOUS;
    unsigned id = highest_pending_as_seen(gic, view);
    if (id < GIC_INTERRUPTS) {
        put(gic->latched, id, false);
        put(gic->active, id, true);
        put(gic->active_priorities, group_priority(gic, id) / 2, true);
    }
    return id;
}

static void deactivate(Gic *gic, unsigned id, GicView view)
{
    if (is_visible(gic, id, view))
        put(gic->active, id, false);
}

static void end_interrupt(Gic *gic, unsigned id, GicView view)
{
    unsigned running = running_priority(gic);
    if (!is_visible(gic, id, view) || running == IDLE_PRIORITY)
        return;
    put(gic->active_priorities, running / 2, false);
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

static GicView view_of(const Cpu *cpu)
{
    return cpu->sys.highest_el < 3 ? GIC_PLAIN : is_secure(cpu) ? GIC_SECURE : GIC_NON_SECURE;
}

static uint32_t read_word(const DeviceContext *context, unsigned offset)
{
    if (offset >= CPU_INTERFACE_OFFSET)
        return read_cpu_interface(context->state, offset - CPU_INTERFACE_OFFSET, view_of(context->cpu));
    return read_distributor(context->state, offset, view_of(context->cpu));
}

static void write_word(const DeviceContext *context, unsigned offset, uint32_t value, uint32_t mask)
{
    if (offset < CPU_INTERFACE_OFFSET)
        write_distributor(context->state, offset, value, mask, view_of(context->cpu));
    else if (mask & 1)
        write_cpu_interface(context->state, offset - CPU_INTERFACE_OFFSET, value, view_of(context->cpu));
}

static uint64_t read_registers(const DeviceContext *context, unsigned offset, unsigned size)
{
    return read_words(context, read_word, offset, size);
}

static void write_registers(const DeviceContext *context, unsigned offset, unsigned size, uint64_t value)
{
    write_words(context, write_word, offset, size, value);
}

static bool set_line(const DeviceContext *context, unsigned id, bool level)
{
    Gic *gic = context->state;
    if (has(gic->level, id) == level)
        return false;
    drive_line(gic, id, level);
    return true;
}

static InterruptSignal current_signal(const DeviceContext *context)
{
    return signal_of(context->state);
}

static InterruptSignal signal_if_raised(const DeviceContext *context, unsigned id)
{
    Gic copy = *(const Gic *)context->state;
    drive_line(&copy, id, true);
    return signal_of(&copy);
}

static const InterruptControllerOps controller = {
    .first_shared = 32,
    .last_shared = GIC_INTERRUPTS - 1,
    .set_line = set_line,
    .signal = current_signal,
    .signal_if_raised = signal_if_raised,
};

const DeviceType gicv2_device = {
    .state_size = sizeof(Gic),
    .reset = reset,
    .read = read_registers,
    .write = write_registers,
    .controller = &controller,
};
