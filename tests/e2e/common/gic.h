/* The registers of the virt board's GICv2. */
#pragma once

#include <stdint.h>

#define GICD(offset) (*(volatile uint32_t *)(0x08000000 + (offset)))
#define GICC(offset) (*(volatile uint32_t *)(0x08010000 + (offset)))
#define PRIORITY(id) (*(volatile uint8_t *)(0x08000400 + (id)))

/* The CPU interface has these, and the distributor CTLR too. */
enum { CTLR = 0, PMR = 4, BPR = 8, IAR = 0xc, EOIR = 0x10, RPR = 0x14, HPPIR = 0x18, DIR = 0x1000 };
/* The distributor has these. */
enum {
    GROUP = 0x80,
    ENABLE = 0x100,
    DISABLE = 0x180,
    PEND = 0x200,
    UNPEND = 0x280,
    ACTIVE = 0x300,
    SGIR = 0xf00
};
