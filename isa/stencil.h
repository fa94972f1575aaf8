/* What differs when an operation is compiled as a stencil, with HALFSTEP_STENCIL defined. Only the accessors
 * use this; docs/stitching.md tells the whole story.
 *
 * A hole is an undefined symbol, hole_NAME. The compiler leaves room for its address in an instruction, and
 * the stitcher writes there the value that its enum calls HOLE_NAME. */
#pragma once

#include "isa/cpu.h"

/* Running this returns to the run loop. */
__attribute__((visibility("hidden"))) extern const Op chain_end;

#ifndef HALFSTEP_STENCIL

enum { IN_STENCIL = false };

INLINE uint64_t *general_register(Cpu *cpu, unsigned slot)
{
    return &cpu->regs.x[slot];
}

INLINE uint8_t *vector_bytes(Cpu *cpu, unsigned slot)
{
    return (uint8_t *)&cpu->regs.vector_words[slot];
}

/* The op as it is in its block, for keeping its address. */
INLINE const Op *stored_op(const Op *op)
{
    return op;
}

INLINE void prepare_to_branch(const Op *op)
{
    (void)op;
}

/* These three give the op to run next. In a stencil, they go there at once. */
INLINE const Op *end_chain(void)
{
    return &chain_end;
}

INLINE const Op *skip_guarded_ops(Cpu *cpu, const Op *op)
{
    (void)cpu;
    return op + 1 + op->guarded_ops;
}

INLINE const Op *leave_for_target(Cpu *cpu, const Op *op)
{
    (void)cpu, (void)op;
    __builtin_unreachable();
}

/* Gives `op` up, before it has changed any register, so that the run loop executes it on the slow path. */
_Noreturn void cpu_exit_to_slow_path(Cpu *cpu, const Op *op) __attribute__((cold));

#else

enum { IN_STENCIL = true };

/* They are weak so that the compiler allows for a value of zero. */
#define HOLE extern char __attribute__((weak, visibility("hidden")))
HOLE hole_d, hole_e, hole_n, hole_m, hole_a, hole_imm, hole_amount, hole_index, hole_retired;
HOLE hole_x_d, hole_x_e, hole_x_n, hole_x_m, hole_x_a, hole_v_d, hole_v_e, hole_v_n, hole_v_m, hole_v_a;

#define STENCIL __attribute__((used, noinline)) static void

/* The code of the next op. */
void hole_next(Cpu *cpu);

INLINE bool is_known(bool condition)
{
    return __builtin_constant_p(condition) & condition;
}

INLINE uint8_t small_operand(const char *hole)
{
    return (uint8_t)(uintptr_t)hole;
}

/* Where a register is. If the compiler can see that the slot is one of the op's own, that is a hole. For any
 * other, such as the next of a list, it computes the place at run time. */
INLINE void *register_place(Cpu *cpu, unsigned slot, size_t offset, const char *d, const char *e, const char *n,
                            const char *m, const char *a)
{
    /* gcc takes accesses through two symbols to be independent, but two operands may be one register. */
    __asm__ volatile("" : : : "memory");
    offset = is_known(slot == small_operand(&hole_d)) ? (uintptr_t)d : offset;
    offset = is_known(slot == small_operand(&hole_e)) ? (uintptr_t)e : offset;
    offset = is_known(slot == small_operand(&hole_n)) ? (uintptr_t)n : offset;
    offset = is_known(slot == small_operand(&hole_m)) ? (uintptr_t)m : offset;
    offset = is_known(slot == small_operand(&hole_a)) ? (uintptr_t)a : offset;
    return (char *)cpu + offset;
}

INLINE uint64_t *general_register(Cpu *cpu, unsigned slot)
{
    return register_place(cpu, slot, offsetof(Cpu, regs.x) + sizeof(uint64_t) * slot, &hole_x_d, &hole_x_e,
                          &hole_x_n, &hole_x_m, &hole_x_a);
}

INLINE uint8_t *vector_bytes(Cpu *cpu, unsigned slot)
{
    return register_place(cpu, slot, offsetof(Cpu, regs.vector_words) + sizeof(uint32_t) * slot, &hole_v_d,
                          &hole_v_e, &hole_v_n, &hole_v_m, &hole_v_a);
}

INLINE const Op *address_of_op(void)
{
    const Op *op;
    __asm__("leaq hole_op(%%rip), %0" : "=r"(op));
    return op;
}

/* An operation is given a local op, full of holes, which the compiler takes apart. */
typedef struct StencilOp {
    Op op;
    const Op *stored;
} StencilOp;

INLINE StencilOp op_of_holes(bool has_wide_immediate)
{
    const Op *stored = address_of_op();
    int64_t imm = (intptr_t)&hole_imm;
    if (has_wide_immediate)
        __asm__("movabsq $hole_imm, %0" : "=r"(imm));
    Op op = {.link = stored->link,
             .imm = imm,
             .d = small_operand(&hole_d),
             .e = small_operand(&hole_e),
             .n = small_operand(&hole_n),
             .m = small_operand(&hole_m),
             .a = small_operand(&hole_a),
             .amount = small_operand(&hole_amount),
             .index = small_operand(&hole_index),
             .retired = small_operand(&hole_retired)};
    return (StencilOp){op, stored};
}

/* Makes an operand a constant, and leaves a relocation that tells the stitcher to insist on it. */
#define ASSUME(op, operand, value)                                                                           \
    __asm__ volatile(".reloc ., R_X86_64_NONE, hole_" #operand " + " #value);                                \
    (op)->operand = value

INLINE const Op *stored_op(const Op *op)
{
    return ((const StencilOp *)op)->stored;
}

/* With leave_for_target()'s arguments in place before the test, a taken branch is a single jump. */
INLINE void prepare_to_branch(const Op *op)
{
    __asm__ volatile("" : : "S"(stored_op(op)));
}

INLINE void go_on_at(Cpu *cpu, const Op *op, const Op *next)
{
    if (is_known(next == op + 1))
        hole_next(cpu);
    else
        next->run(cpu, next);
}

/* The build refuses a stencil that uses the stack, so it can leave from anywhere by a jump. */
INLINE const Op *end_chain(void)
{
    __asm__ volatile("vzeroupper\n\tret" : : : "memory");
    __builtin_unreachable();
}

INLINE const Op *skip_guarded_ops(Cpu *cpu, const Op *op)
{
    (void)op;
    __asm__ volatile("jmp hole_skip" : : "D"(cpu) : "memory");
    __builtin_unreachable();
}

/* The code there settles the budget, so that a branch which is not taken pays nothing for it. */
INLINE const Op *leave_for_target(Cpu *cpu, const Op *op)
{
    __asm__ volatile("jmp hole_target" : : "D"(cpu), "S"(stored_op(op)) : "memory");
    __builtin_unreachable();
}

/* The op's handler starts it again. That may well manage without the slow path. */
INLINE _Noreturn void cpu_exit_to_slow_path(Cpu *cpu, const Op *op)
{
    (void)op;
    __asm__ volatile("jmp hole_give_up" : : "D"(cpu) : "memory");
    __builtin_unreachable();
}

#endif
