/* Running a function at EL0, for the kernels that are linked with el0.S and mmu_on.c. */
#ifndef EL0_H
#define EL0_H

#include <stdint.h>

/* The function must end the program by a system call. */
_Noreturn void run_at_el0(void (*function)(void), uintptr_t stack_top);

/* Each kernel defines this. It is called for each SVC from EL0, and in AArch64 for each fault too, with the
 * saved general registers. */
void handle_exception(uintptr_t *registers);

static inline uintptr_t system_call(uintptr_t number, uintptr_t first, uintptr_t second)
{
#ifdef __aarch64__
    register uintptr_t r0 __asm__("x0") = number, r1 __asm__("x1") = first, r2 __asm__("x2") = second;
#else
    register uintptr_t r0 __asm__("r0") = number, r1 __asm__("r1") = first, r2 __asm__("r2") = second;
#endif
    __asm__ volatile("svc #0" : "+r"(r0) : "r"(r1), "r"(r2) : "memory");
    return r0;
}

#endif
