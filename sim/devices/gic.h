/* A GICv2 interrupt controller with one CPU interface. */
#pragma once

#include "fp/base.h"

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

typedef enum GicSignal { GIC_QUIET, GIC_IRQ, GIC_FIQ } GicSignal;

/* How an access sees the registers. Only a system with EL3 has a Non-secure view. */
typedef enum GicView { GIC_PLAIN, GIC_SECURE, GIC_NON_SECURE } GicView;

void gic_reset(Gic *gic);
void gic_set_line(Gic *gic, unsigned id, bool level);
GicSignal gic_signal(const Gic *gic);

/* Offsets are multiples of 4. A write changes only the bits of `mask`. */
uint32_t gic_distributor_read(const Gic *gic, unsigned offset, GicView view);
void gic_distributor_write(Gic *gic, unsigned offset, uint32_t value, uint32_t mask, GicView view);
uint32_t gic_cpu_read(Gic *gic, unsigned offset, GicView view);
void gic_cpu_write(Gic *gic, unsigned offset, uint32_t value, GicView view);
