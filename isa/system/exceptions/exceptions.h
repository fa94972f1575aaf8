/* Taking exceptions and returning from them. */
#pragma once

#include "isa/system/mmu/mmu.h"

/* ESR.EC */
typedef enum ExceptionClass {
    CLASS_UNKNOWN = 0x00,
    CLASS_WAIT = 0x01,
    CLASS_CP15 = 0x03,
    CLASS_CP15_WIDE = 0x04,
    CLASS_CP14 = 0x05,
    CLASS_FP_ACCESS = 0x07,
    CLASS_ILLEGAL_STATE = 0x0e,
    CLASS_SVC32 = 0x11,
    CLASS_HVC32 = 0x12,
    CLASS_SMC32 = 0x13,
    CLASS_SVC = 0x15,
    CLASS_HVC = 0x16,
    CLASS_SMC = 0x17,
    CLASS_SYSTEM = 0x18,
    CLASS_PREFETCH_ABORT = 0x20, /* from a lower level; one more from the same level */
    CLASS_PC_ALIGNMENT = 0x22,
    CLASS_DATA_ABORT = 0x24, /* likewise */
    CLASS_SP_ALIGNMENT = 0x26,
    CLASS_BKPT = 0x38,
    CLASS_BRK = 0x3c,
} ExceptionClass;

typedef struct Exception {
    HalfstepException kind;
    unsigned el; /* the level that it is aimed at, if that is above the usual one */
    ExceptionClass class;
    uint32_t syndrome;
    /* For aborts: */
    uint64_t address;
    Fault fault;
    bool is_write, is_maintenance, found_no_memory;
} Exception;

/* The text is the cause in plain words, for when the guest has no handler. */
_Noreturn void take_exception(Cpu *cpu, Exception exception, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void raise_abort(Cpu *cpu, uint64_t address, AccessKind kind, Fault fault, bool is_maintenance);

/* Branches by setting next_pc. */
void return_from_exception(Cpu *cpu, uint64_t address, uint32_t spsr);

bool interrupt_is_masked(const Cpu *cpu, bool fiq);
/* Whether an interrupt is asserted, by the board or by HCR. */
bool interrupt_is_pending(const Cpu *cpu, bool even_if_masked);
/* Returns only if there is none that can be taken. */
void take_pending_interrupt(Cpu *cpu);
