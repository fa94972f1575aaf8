/* Reads and writes of system registers. In AArch64 a register is given by its name, and in AArch32 by the
 * operands of MRC or MRRC that follow p15. */
#pragma once

#include <stdint.h>

/* clang-format off */
#ifdef __aarch64__
#define READ(name) ({ uint64_t read_; asm volatile("mrs %0, " name : "=r"(read_)); read_; })
#define WRITE(name, value) asm volatile("dsb sy; msr " name ", %0; isb" : : "r"((uint64_t)(value)) : "memory")
#else
#define READ(name) ({ uint32_t read_; asm volatile("mrc p15, " name : "=r"(read_)); read_; })
#define WRITE(name, value) asm volatile("dsb; mcr p15, " name "; isb" : : "r"((uint32_t)(value)) : "memory")
#define READ64(name) ({ uint64_t read_; asm volatile("mrrc p15, " name : "=r"(read_)); read_; })
#define WRITE64(name, value) asm volatile("dsb; mcrr p15, " name "; isb" : : "r"((uint64_t)(value)) : "memory")
#endif
/* clang-format on */

#ifdef __aarch64__
#define CNTV_CTL "cntv_ctl_el0"
#define CNTV_TVAL "cntv_tval_el0"
#define ISR "isr_el1"
#define SCTLR "sctlr_el1"
#define VBAR "vbar_el1"
#else
#define CNTV_CTL "0, %0, c14, c3, 1"
#define CNTV_TVAL "0, %0, c14, c3, 0"
#define DACR "0, %0, c3, c0, 0"
#define DFAR "0, %0, c6, c0, 0"
#define DFSR "0, %0, c5, c0, 0"
#define IFAR "0, %0, c6, c0, 2"
#define IFSR "0, %0, c5, c0, 1"
#define ISR "0, %0, c12, c1, 0"
#define MAIR0 "0, %0, c10, c2, 0"
#define SCTLR "0, %0, c1, c0, 0"
#define SCTLR_TE (1u << 30)
#define TLBIALL "0, %0, c8, c7, 0"
#define TPIDRURW "0, %0, c13, c0, 2"
#define TTBCR "0, %0, c2, c0, 2"
#define TTBR0 "0, %0, c2, c0, 0"
#define TTBR0_64 "0, %Q0, %R0, c2"
#define VBAR "0, %0, c12, c0, 0"
#endif
