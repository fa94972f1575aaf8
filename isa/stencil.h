/* The functions of isa/handler.h, for an operation that is compiled as a stencil. See docs/stitching.md.
 *
 * A hole is an undefined symbol, hole_NAME. The compiler leaves room for its address in an instruction, and
 * the stitcher writes there the value that its enum calls HOLE_NAME. */
#pragma once

#include "isa/cpu.h"

enum { IN_STENCIL = true };

/* They are weak so that the compiler allows for a value of zero. */
#define HOLE extern char __attribute__((weak, visibility("hidden")))
HOLE hole_d, hole_e, hole_n, hole_m, hole_a, hole_imm;
HOLE hole_x_d, hole_x_e, hole_x_n, hole_x_m, hole_x_a, hole_v_d, hole_v_e, hole_v_n, hole_v_m, hole_v_a;

#define STENCIL __attribute__((used, noinline)) static void

/* The code of the next op. */
void hole_next(Cpu *cpu);

INLINE bool is_known(bool condition)
{
    return __builtin_constant_p(condition) & condition;
}

INLINE uint8_t slot_in(const char *hole)
{
    return (uint8_t)(uintptr_t)hole;
}

/* Left to itself, the compiler would load 64 bits and then clear the upper ones. */
#define BYTE_IN(hole)                                  \
    ({                                                 \
        uint64_t value;                                \
        __asm__("movl $" #hole ", %k0" : "=r"(value)); \
        if (value > UINT8_MAX)                         \
            __builtin_unreachable();                   \
        value;                                         \
    })

/* Where a register is. If the compiler can see that the slot is one of the op's own, that is a hole. For any
 * other, such as the next of a list, it computes the place at run time. */
INLINE void *register_place(Cpu *cpu, unsigned slot, size_t offset, const char *d, const char *e,
                            const char *n, const char *m, const char *a)
{
    /* gcc takes accesses through two symbols to be independent, but two operands may be one register. So
     * after writing a register, an accessor finds again any other that it goes on to use. */
    __asm__ volatile("" : : : "memory");
    offset = is_known(slot == slot_in(&hole_d)) ? (uintptr_t)d : offset;
    offset = is_known(slot == slot_in(&hole_e)) ? (uintptr_t)e : offset;
    offset = is_known(slot == slot_in(&hole_n)) ? (uintptr_t)n : offset;
    offset = is_known(slot == slot_in(&hole_m)) ? (uintptr_t)m : offset;
    offset = is_known(slot == slot_in(&hole_a)) ? (uintptr_t)a : offset;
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

/* The register at a constant position in the list of an LDM or STM. */
INLINE uint32_t read_listed_hole(Cpu *cpu, unsigned position)
{
    uint32_t value;
    __asm__ volatile("movl hole_listed_%c2(%1), %0" : "=r"(value) : "r"(cpu), "i"(position) : "memory");
    return value;
}

INLINE void write_listed_hole(Cpu *cpu, unsigned position, uint64_t value)
{
    __asm__ volatile("movq %2, hole_listed_%c1(%0)" : : "r"(cpu), "i"(position), "r"(value) : "memory");
}

/* The build assembles a stencil that mentions is_flat once for each of its values. */
INLINE uintptr_t tlb_offset(const Cpu *cpu, const TlbTable *table, size_t index)
{
    uintptr_t offset;
    __asm__(".if is_flat; movq %1, %0; .else; movq %2, %0; .endif"
            : "=r"(offset)
            : "m"(cpu->tlb.flatness.offset), "m"(table->offsets[index]));
    return offset;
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

INLINE StencilOp op_of_holes(bool has_narrow_immediate)
{
    const Op *stored = address_of_op();
    int64_t imm = (intptr_t)&hole_imm;
    if (!has_narrow_immediate)
        __asm__("movabsq $hole_imm, %0" : "=r"(imm));
    Op op = {.link = stored->link,
             .imm = imm,
             .d = slot_in(&hole_d),
             .e = slot_in(&hole_e),
             .n = slot_in(&hole_n),
             .m = slot_in(&hole_m),
             .a = slot_in(&hole_a),
             .amount = BYTE_IN(hole_amount),
             .index = BYTE_IN(hole_index),
             .retired = BYTE_IN(hole_retired)};
    return (StencilOp){op, stored};
}

/* Makes an operand a constant, and leaves a relocation that tells the stitcher to insist on it. */
#define ASSUME(op, operand, value)                                            \
    __asm__ volatile(".reloc ., R_X86_64_NONE, hole_" #operand " + " #value); \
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

INLINE uint64_t rotate_by_hole(uint64_t value, bool sf)
{
    uint32_t word;
    if (sf)
        __asm__("rorx $hole_amount, %1, %0" : "=r"(value) : "r"(value));
    else
        __asm__("rorx $hole_amount, %k1, %0" : "=r"(word) : "r"(value));
    return sf ? value : word;
}

/* The next op is null, for go_on_at() to recognise. */
INLINE const Op *op_after(const Op *op)
{
    (void)op;
    return NULL;
}

INLINE void go_on_at(Cpu *cpu, const Op *next)
{
    if (next == NULL)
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
