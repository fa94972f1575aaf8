/* A semihosting call, made directly and not through the C library. */
#pragma once

#include <stdint.h>

static inline intptr_t semihost(uintptr_t operation, uintptr_t parameter)
{
#ifdef __aarch64__
    register uintptr_t r0 __asm__("x0") = operation, r1 __asm__("x1") = parameter;
    __asm__ volatile("hlt #0xf000" : "+r"(r0), "+r"(r1) : : "memory");
#else
    register uintptr_t r0 __asm__("r0") = operation, r1 __asm__("r1") = parameter;
#ifdef __thumb__
    __asm__ volatile("svc #0xab" : "+r"(r0), "+r"(r1) : : "lr", "memory");
#else
    __asm__ volatile("svc #0x123456" : "+r"(r0), "+r"(r1) : : "lr", "memory");
#endif
#endif
    return r0;
}

/* The same, with the fields of a parameter block. */
#define SEMIHOST(operation, ...) semihost(operation, (uintptr_t)(uintptr_t[]){__VA_ARGS__})

enum {
    SYS_OPEN = 0x01,
    SYS_CLOSE = 0x02,
    SYS_WRITE0 = 0x04,
    SYS_READ = 0x06,
    SYS_ISERROR = 0x08,
    SYS_ISTTY = 0x09,
    SYS_SEEK = 0x0a,
    SYS_FLEN = 0x0c,
    SYS_EXIT = 0x18,
    SYS_EXIT_EXTENDED = 0x20
};
enum { RUN_TIME_ERROR = 0x20023, APPLICATION_EXIT = 0x20026 };
