// The way to EL0 and back. As in an operating system, an exception saves every general register.
        .text
        .global run_at_el0
        .type   run_at_el0, %function
#ifdef __aarch64__
run_at_el0:
        adr     x2, vectors
        msr     vbar_el1, x2
        msr     elr_el1, x0
        msr     sp_el0, x1
        msr     spsr_el1, xzr
        eret

        .macro  pair op, first, second
        \op     x\first, x\second, [sp, #8 * \first]
        .endm

        .macro  x0_to_x29 op
        .altmacro
        .set    number, 0
        .rept   15
        pair    \op, %number, %(number + 1)
        .set    number, number + 2
        .endr
        .noaltmacro
        .endm

        .balign 2048
vectors:
        .skip   0x400                   // to the synchronous exceptions from EL0
        sub     sp, sp, #272
        x0_to_x29 stp
        mrs     x21, sp_el0
        mrs     x22, elr_el1
        mrs     x23, spsr_el1
        stp     x30, x21, [sp, #240]
        stp     x22, x23, [sp, #256]
        mov     x0, sp
        msr     daifclr, #2
        bl      handle_exception
        msr     daifset, #2
        ldp     x22, x23, [sp, #256]
        ldp     x30, x21, [sp, #240]
        msr     sp_el0, x21
        msr     elr_el1, x22
        msr     spsr_el1, x23
        x0_to_x29 ldp
        add     sp, sp, #272
        eret
#else
        .syntax unified
        .arm
run_at_el0:
        adr     r2, vectors
        mcr     p15, 0, r2, c12, c0, 0  // VBAR
        cps     #0x1f                   // System mode, which has User mode's SP
        mov     sp, r1
        cps     #0x10
        bx      r0

        .balign 32
vectors:
        .skip   8                       // to the Supervisor Call exception
        sub     sp, sp, #72
        stm     sp, {r0-r12}
        add     r8, sp, #60
        stmdb   r8, {sp, lr}^
        mrs     r9, spsr
        stm     r8, {r9, lr}
        mov     r0, sp
        cpsie   i
        bl      handle_exception
        cpsid   i
        ldm     r8, {r9, lr}
        msr     spsr_cxsf, r9
        ldm     sp, {r0-lr}^
        add     sp, sp, #72
        movs    pc, lr
#endif

        .section .note.GNU-stack, "", %progbits
