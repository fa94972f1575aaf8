/* The addresses of the virt board that more than its table needs to know. */
#pragma once

#include <stdint.h>

#define VIRT_FLASH_BANK_BYTES (UINT64_C(64) << 20)
#define VIRT_GIC_BASE UINT64_C(0x08000000)
#define VIRT_REDISTRIBUTOR_BASE UINT64_C(0x080a0000)
#define VIRT_PCIE_MEMORY_BASE UINT64_C(0x10000000)
#define VIRT_PCIE_MEMORY_BYTES UINT64_C(0x2eff0000)
#define VIRT_PCIE_IO_BASE (VIRT_PCIE_MEMORY_BASE + VIRT_PCIE_MEMORY_BYTES)
#define VIRT_PCIE_IO_BYTES UINT64_C(0x10000)
#define VIRT_RAM_BASE UINT64_C(0x40000000)
/* Where a kernel goes if it does not say. */
#define VIRT_KERNEL_BASE_32 (VIRT_RAM_BASE + 0x10000)
#define VIRT_KERNEL_BASE_64 (VIRT_RAM_BASE + 0x80000)
#define VIRT_PCIE_HIGH_BASE (UINT64_C(512) << 30)
#define VIRT_PCIE_HIGH_BYTES (UINT64_C(512) << 30)
