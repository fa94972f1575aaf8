/* A GICv3 with one processor. Affinity routing and the system registers are always on, and it has no LPIs. */
#pragma once

#include "sim/devices/gic.h"

/* In the order of their enable bits in GICD_CTLR. With one Security state, Group 1 is the Non-secure one. */
typedef enum GicGroup { GROUP_0, GROUP_1_NON_SECURE, GROUP_1_SECURE, GROUP_COUNT } GicGroup;

/* What the CPU interface keeps for each group. */
typedef struct GroupControls {
    uint32_t active_priorities;
    uint8_t binary_point;
    bool is_enabled;
    /* ICC_CTLR's EOImode and CBPR. Group 0 has EL3's EOImode. */
    bool splits_end, has_common_binary_point;
} GroupControls;

typedef struct Gicv3 {
    GicInterrupts interrupts;
    uint32_t group_modifier[GIC_WORDS];
    uint32_t routes[GIC_INTERRUPTS - GIC_FIRST_SHARED][2]; /* the halves of each GICD_IROUTER */
    uint8_t forwarded_groups;                              /* a bit for each */
    bool security_is_disabled, is_asleep;
    uint8_t priority_mask;
    GroupControls groups[GROUP_COUNT];
} Gicv3;

GicView gicv3_view(const DeviceContext *context);
GicGroup gicv3_group_of(const Gicv3 *gic, unsigned id);
/* The interrupt that the redistributor offers to the CPU interface, or SPURIOUS. */
unsigned gicv3_highest_pending(const Gicv3 *gic);

/* ---- gicv3_cpu_interface.c */

void gicv3_reset_cpu_interface(Gicv3 *gic);
extern const InterruptControllerOps gicv3_controller;
