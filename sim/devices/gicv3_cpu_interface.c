/* The ICC registers, and the signal to the processor. */
#include "isa/system/control.h"
#include "sim/devices/gicv3.h"

enum { PRIORITY_BITS = 5, PRIORITY_SHIFT = 8 - PRIORITY_BITS, LOWEST_BINARY_POINT = PRIORITY_SHIFT - 1 };

/* What Group 0's registers tell EL3 when the interrupt is for a lower level to handle. */
enum { FOR_SECURE_EL1 = 1020, FOR_NON_SECURE_EL1 = 1021 };

/* Positions in ICC_CTLR_EL1, and in ICC_CTLR_EL3. */
enum { CBPR = 0, EOI_MODE = 1 };
enum { CBPR_EL1S = 0, CBPR_EL1NS = 1, EOI_MODE_EL3 = 2, EOI_MODE_EL1S = 3, EOI_MODE_EL1NS = 4 };
/* What both say of the implementation: four levels of affinity, 24 bits of ID, and the bits of priority. */
enum { CTLR_IDENTITY = 1 << 15 | 1 << 11 | (PRIORITY_BITS - 1) << 8 };

/* The controller, and the state of the processor that is at its interface. */
typedef struct Interface {
    Gicv3 *gic;
    const Cpu *cpu;
    GicView view;
    bool is_monitor; /* EL3, but in AArch32 only Monitor mode */
    GicGroup own;    /* the Group 1 of its Security state */
    GicGroup banked; /* the Group 1 whose registers it reaches, which for the monitor SCR.NS chooses */
} Interface;

static Interface interface_of(const DeviceContext *context)
{
    const Cpu *cpu = context->cpu;
    GicView view = gicv3_view(context);
    GicGroup own = view == GIC_SECURE ? GROUP_1_SECURE : GROUP_1_NON_SECURE;
    return (Interface){
        .gic = context->state,
        .cpu = cpu,
        .view = view,
        .is_monitor = cpu->sys.el == 3 && (!in_aarch32(cpu) || current_mode(cpu) == MODE_MON),
        .own = own,
        .banked = scr_bit(cpu, SCR_NS) ? GROUP_1_NON_SECURE : own,
    };
}

/* Non-secure Group 1 counts its binary point from one more. */
static unsigned lowest_binary_point(GicGroup group)
{
    return LOWEST_BINARY_POINT + (group == GROUP_1_NON_SECURE);
}

void gicv3_reset_cpu_interface(Gicv3 *gic)
{
    for (GicGroup group = 0; group < GROUP_COUNT; group++)
        gic->groups[group].binary_point = lowest_binary_point(group);
}

/* ---- Priorities */

static unsigned running_priority(const Gicv3 *gic)
{
    uint32_t active = 0;
    for (GicGroup group = 0; group < GROUP_COUNT; group++)
        active |= gic->groups[group].active_priorities;
    return active ? lowest_bit(active) << PRIORITY_SHIFT : IDLE_PRIORITY;
}

/* The bits of a priority that decide preemption. */
static unsigned group_priority_mask(const Gicv3 *gic, GicGroup group)
{
    if (gic->groups[group].has_common_binary_point)
        group = GROUP_0;
    return ~ones(gic->groups[group].binary_point + (group != GROUP_1_NON_SECURE));
}

static unsigned highest_enabled(const Gicv3 *gic)
{
    unsigned id = gicv3_highest_pending(gic);
    return id != SPURIOUS && gic->groups[gicv3_group_of(gic, id)].is_enabled ? id : SPURIOUS;
}

static unsigned signalled_interrupt(const Gicv3 *gic)
{
    unsigned id = highest_enabled(gic);
    if (id == SPURIOUS)
        return id;
    unsigned priority = gic->interrupts.priority[id],
             mask = group_priority_mask(gic, gicv3_group_of(gic, id));
    return priority < gic->priority_mask && (priority & mask) < (running_priority(gic) & mask) ? id
                                                                                               : SPURIOUS;
}

/* Priorities are hidden from Non-secure software only while EL3 takes FIQs. */
static GicView priority_view(const Interface *at)
{
    return scr_bit(at->cpu, SCR_FIQ) ? at->view : GIC_PLAIN;
}

/* ---- Taking and ending interrupts */

static InterruptSignal current_signal(const DeviceContext *context)
{
    unsigned id = signalled_interrupt(context->state);
    if (id == SPURIOUS)
        return SIGNAL_NONE;
    Interface at = interface_of(context);
    bool is_at_aarch64_el3 = at.is_monitor && !in_aarch32(at.cpu);
    return gicv3_group_of(at.gic, id) == at.own && !is_at_aarch64_el3 ? SIGNAL_IRQ : SIGNAL_FIQ;
}

static InterruptSignal signal_if_raised(const DeviceContext *context, unsigned id)
{
    Gicv3 copy = *(const Gicv3 *)context->state;
    gic_drive_line(&copy.interrupts, id, true);
    return current_signal(&(DeviceContext){.state = &copy, .cpu = context->cpu});
}

/* Whether the registers of Group 1, or else those of Group 0, serve an interrupt of this group. */
static bool serves(const Interface *at, bool group_1, GicGroup group)
{
    if (!group_1)
        return group == GROUP_0 && at->view != GIC_NON_SECURE;
    return group == at->own || (group != GROUP_0 && at->is_monitor);
}

static unsigned id_as_seen(const Interface *at, bool group_1, unsigned id)
{
    if (id == SPURIOUS)
        return id;
    GicGroup group = gicv3_group_of(at->gic, id);
    if (serves(at, group_1, group))
        return id;
    if (group_1 || !at->is_monitor)
        return SPURIOUS;
    return group == GROUP_1_SECURE ? FOR_SECURE_EL1 : FOR_NON_SECURE_EL1;
}

static void acknowledge(Gicv3 *gic, unsigned id)
{
    if (id >= GIC_INTERRUPTS)
        return;
    GicGroup group = gicv3_group_of(gic, id);
    unsigned priority = gic->interrupts.priority[id] & group_priority_mask(gic, group);
    gic->groups[group].active_priorities |= 1u << (priority >> PRIORITY_SHIFT);
    gic_activate(&gic->interrupts, id);
}

static bool splits_end(const Interface *at)
{
    return at->gic->groups[at->is_monitor ? GROUP_0 : at->own].splits_end;
}

/* A level cannot deactivate what it could not have taken. */
static void deactivate(const Interface *at, unsigned id)
{
    if (!gic_is_visible(&at->gic->interrupts, id, at->view))
        return;
    unsigned routing = gicv3_group_of(at->gic, id) == GROUP_0 ? SCR_FIQ : SCR_IRQ;
    if (at->cpu->sys.el == 3 || !scr_bit(at->cpu, routing))
        bitmap_put(at->gic->interrupts.active, id, false);
}

static void end_interrupt(const Interface *at, bool group_1, unsigned id)
{
    unsigned running = running_priority(at->gic) >> PRIORITY_SHIFT;
    for (GicGroup group = 0; group < GROUP_COUNT && id < GIC_INTERRUPTS; group++) {
        uint32_t *active = &at->gic->groups[group].active_priorities;
        if (!bit(*active, running) || !serves(at, group_1, group))
            continue;
        *active &= *active - 1;
        if (!splits_end(at))
            deactivate(at, id);
        return;
    }
}

static void send_software_interrupt(const Interface *at, GicGroup group, uint64_t value)
{
    /* The three upper levels of affinity and the choice of all other processors must be zero. */
    bool is_to_self = bit(value, 0) && !bits(value, 23, 16) && !bits(value, 40, 32) && !bits(value, 55, 48);
    unsigned id = bits(value, 27, 24);
    GicGroup configured = gicv3_group_of(at->gic, id);
    if (is_to_self && gic_is_visible(&at->gic->interrupts, id, at->view) &&
        (configured == group || (configured == GROUP_0 && group == GROUP_1_SECURE)))
        bitmap_put(at->gic->interrupts.latched, id, true);
}

/* ---- Registers */

/* With CBPR set, Secure EL1 reaches Group 0's binary point, and Non-secure EL1 only sees it. */
static bool shares_binary_point(const Interface *at)
{
    return !at->is_monitor && at->gic->groups[at->banked].has_common_binary_point;
}

static unsigned read_binary_point_1(const Interface *at)
{
    if (!shares_binary_point(at))
        return at->gic->groups[at->banked].binary_point;
    unsigned point = at->gic->groups[GROUP_0].binary_point;
    return point + (at->banked == GROUP_1_NON_SECURE && point < 7);
}

static void write_binary_point(Gicv3 *gic, GicGroup group, unsigned point)
{
    gic->groups[group].binary_point = point < lowest_binary_point(group) ? lowest_binary_point(group) : point;
}

static uint64_t read_register(const Interface *at, SystemRegisterId id)
{
    enum { SRE_ALWAYS_ON = 7, SRE_ENABLES_LOWER_LEVELS = 8 };
    const Gicv3 *gic = at->gic;
    const GroupControls *group_0 = &gic->groups[GROUP_0], *banked = &gic->groups[at->banked],
                        *secure = &gic->groups[GROUP_1_SECURE],
                        *non_secure = &gic->groups[GROUP_1_NON_SECURE];
    unsigned running = running_priority(gic);
    switch (id) {
    case SYS_ICC_IAR0_EL1:
    case SYS_ICC_IAR1_EL1: return id_as_seen(at, id == SYS_ICC_IAR1_EL1, signalled_interrupt(gic));
    case SYS_ICC_HPPIR0_EL1:
    case SYS_ICC_HPPIR1_EL1: return id_as_seen(at, id == SYS_ICC_HPPIR1_EL1, highest_enabled(gic));
    case SYS_ICC_PMR_EL1: return priority_as_seen(gic->priority_mask, priority_view(at));
    case SYS_ICC_RPR_EL1:
        return running == IDLE_PRIORITY ? 0xff : priority_as_seen(running, priority_view(at));
    case SYS_ICC_BPR0_EL1: return group_0->binary_point;
    case SYS_ICC_BPR1_EL1: return read_binary_point_1(at);
    case SYS_ICC_AP0R0_EL1: return group_0->active_priorities;
    case SYS_ICC_AP1R0_EL1: return banked->active_priorities;
    case SYS_ICC_IGRPEN0_EL1: return group_0->is_enabled;
    case SYS_ICC_IGRPEN1_EL1: return banked->is_enabled;
    case SYS_ICC_IGRPEN1_EL3: return secure->is_enabled << 1 | non_secure->is_enabled;
    case SYS_ICC_CTLR_EL1:
        return CTLR_IDENTITY | banked->splits_end << EOI_MODE | banked->has_common_binary_point << CBPR;
    case SYS_ICC_CTLR_EL3:
        return CTLR_IDENTITY | group_0->splits_end << EOI_MODE_EL3 | secure->splits_end << EOI_MODE_EL1S |
               non_secure->splits_end << EOI_MODE_EL1NS | secure->has_common_binary_point << CBPR_EL1S |
               non_secure->has_common_binary_point << CBPR_EL1NS;
    case SYS_ICC_SRE_EL1: return SRE_ALWAYS_ON;
    case SYS_ICC_SRE_EL2:
    case SYS_ICC_SRE_EL3: return SRE_ALWAYS_ON | SRE_ENABLES_LOWER_LEVELS;
    default: return 0;
    }
}

static void write_control(const Interface *at, SystemRegisterId id, uint32_t value)
{
    /* Non-secure software must not be able to hold Secure interrupts off. */
    const uint32_t claimable = at->view == GIC_NON_SECURE ? 0xffff0000 : UINT32_MAX;
    Gicv3 *gic = at->gic;
    GroupControls *group_0 = &gic->groups[GROUP_0], *banked = &gic->groups[at->banked],
                  *secure = &gic->groups[GROUP_1_SECURE], *non_secure = &gic->groups[GROUP_1_NON_SECURE];
    switch (id) {
    case SYS_ICC_PMR_EL1:
        if (priority_view(at) != GIC_NON_SECURE || gic->priority_mask & 0x80)
            gic->priority_mask = priority_as_stored(value, priority_view(at)) & ~ones(PRIORITY_SHIFT);
        break;
    case SYS_ICC_BPR0_EL1: write_binary_point(gic, GROUP_0, value & 7); break;
    case SYS_ICC_BPR1_EL1:
        if (!shares_binary_point(at) || at->banked == GROUP_1_SECURE)
            write_binary_point(gic, shares_binary_point(at) ? GROUP_0 : at->banked, value & 7);
        break;
    case SYS_ICC_AP0R0_EL1: group_0->active_priorities = value; break;
    case SYS_ICC_AP1R0_EL1: banked->active_priorities = value & claimable; break;
    case SYS_ICC_IGRPEN0_EL1: group_0->is_enabled = bit(value, 0); break;
    case SYS_ICC_IGRPEN1_EL1: banked->is_enabled = bit(value, 0); break;
    case SYS_ICC_IGRPEN1_EL3:
        non_secure->is_enabled = bit(value, 0);
        secure->is_enabled = bit(value, 1);
        break;
    case SYS_ICC_CTLR_EL1:
        banked->splits_end = bit(value, EOI_MODE);
        if (at->view == GIC_PLAIN)
            banked->has_common_binary_point = bit(value, CBPR);
        break;
    case SYS_ICC_CTLR_EL3:
        group_0->splits_end = bit(value, EOI_MODE_EL3);
        secure->splits_end = bit(value, EOI_MODE_EL1S);
        non_secure->splits_end = bit(value, EOI_MODE_EL1NS);
        secure->has_common_binary_point = bit(value, CBPR_EL1S);
        non_secure->has_common_binary_point = bit(value, CBPR_EL1NS);
        break;
    default: break;
    }
}

static void write_register(const Interface *at, SystemRegisterId id, uint64_t value)
{
    unsigned interrupt = bits(value, 23, 0);
    switch (id) {
    case SYS_ICC_EOIR0_EL1:
    case SYS_ICC_EOIR1_EL1: end_interrupt(at, id == SYS_ICC_EOIR1_EL1, interrupt); break;
    case SYS_ICC_DIR_EL1:
        if (splits_end(at))
            deactivate(at, interrupt);
        break;
    case SYS_ICC_SGI0R_EL1: send_software_interrupt(at, GROUP_0, value); break;
    case SYS_ICC_SGI1R_EL1: send_software_interrupt(at, at->own, value); break;
    case SYS_ICC_ASGI1R_EL1:
        send_software_interrupt(at, at->own == GROUP_1_SECURE ? GROUP_1_NON_SECURE : GROUP_1_SECURE, value);
        break;
    default: write_control(at, id, value); break;
    }
}

static uint64_t access_register(const DeviceContext *context, GicAccess access, SystemRegisterId id,
                                uint64_t value)
{
    Interface at = interface_of(context);
    if (access == GIC_WRITE) {
        write_register(&at, id, value);
        return 0;
    }
    value = read_register(&at, id);
    if (access == GIC_READ && (id == SYS_ICC_IAR0_EL1 || id == SYS_ICC_IAR1_EL1))
        acknowledge(at.gic, value);
    return value;
}

const InterruptControllerOps gicv3_controller = {
    .first_shared = GIC_FIRST_SHARED,
    .last_shared = GIC_INTERRUPTS - 1,
    .set_line = gic_set_line,
    .signal = current_signal,
    .signal_if_raised = signal_if_raised,
    .access_register = access_register,
};
