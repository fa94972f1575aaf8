// The other half of attempt.h. The first handler records the outcome; if that is below the level at which
// main() runs, it climbs back up with SMC.
        .global outcome, finished, install_vectors, attempt
        .bss
        .balign 8
outcome:  .space 56
recorded: .space 8
stack:    .space 8
home:     .space 8
        .text

#ifdef __aarch64__
        .macro  table el
        .balign 2048
table\el:
        .irp    slot, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        .balign 128
        mov     x2, #128 * \slot
        b       handle\el
        .endr
handle\el:
        mov     x1, #\el
        mrs     x3, esr_el\el
        mrs     x4, far_el\el
        mrs     x5, elr_el\el
        mrs     x6, spsr_el\el
        bl      record
        adr     x1, recover
        msr     elr_el\el, x1
        mov     x1, #0x3c1 + 4 * \el
        msr     spsr_el\el, x1
        eret
install\el:
        adr     x1, table\el
        msr     vbar_el\el, x1
        ret
enter\el:
        msr     elr_el\el, x1
        msr     spsr_el\el, x2
        eret
        .endm

        table   1
        table   2
        table   3

record: ldr     x7, =outcome
        ldr     x8, [x7, #recorded - outcome]
        cbnz    x8, 1f
        lsr     x8, x3, #26             // FAR means something only after an abort or a watchpoint
        sub     x9, x8, #0x34
        sub     x8, x8, #0x20
        cmp     x9, #1
        ccmp    x8, #5, #4, hi
        csel    x4, x4, xzr, ls
        stp     x1, x2, [x7]
        stp     x3, x4, [x7, #16]
        stp     x5, x6, [x7, #32]
        stp     x0, x7, [x7, #48]
1:      ldr     x8, [x7, #home - outcome]
        cmp     x8, x1
        b.eq    2f
        smc     #0
2:      ret

install_vectors:
        mov     x3, x30
        mrs     x0, CurrentEL
        lsr     x0, x0, #2
        ldr     x1, =home
        str     x0, [x1]
        bl      install1
        cmp     x0, #1
        b.eq    1f
        bl      install2
        bl      install3
1:      ret     x3

attempt:
        .irp    n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
        str     x\n, [sp, #-16]!        // AArch32 spoils the upper halves
        .endr
        ldr     x3, =recorded
        mov     x4, sp
        stp     xzr, x4, [x3]
        ldr     x4, [x3, #home - recorded]
        cmp     x4, #1
        b.eq    enter1
        b       enter3

finished:
        svc     #0

recover:
        ldr     x1, =stack
        ldr     x1, [x1]
        mov     sp, x1
        .irp    n, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19
        ldr     x\n, [sp], #16
        .endr
        ret

#else
        .syntax unified
        .arch_extension sec
        .arch_extension virt
        .arm
        .type   finished, %function
        .type   install_vectors, %function
        .type   attempt, %function

        .balign 32
table:  .irp    slot, 0, 1, 2, 3, 4, 5, 6, 7
        b       slot\slot
        .endr
        .irp    slot, 0, 1, 2, 3, 4, 5, 6, 7
slot\slot:
        mov     r2, #4 * \slot
        b       handle
        .endr

handle: mrs     r1, cpsr
        bic     r1, r1, #0xf8000000
        mov     r3, #0
        mov     r4, #0
        mov     r5, lr
        mrs     r6, spsr
        and     r7, r1, #0x1f
        cmp     r7, #0x1a
        bne     1f
        mrc     p15, 4, r3, c5, c2, 0
        mrs     r5, elr_hyp
        b       record
1:      cmp     r2, #0x0c
        mrceq   p15, 0, r3, c5, c0, 1
        mrceq   p15, 0, r4, c6, c0, 2
        cmp     r2, #0x10
        mrceq   p15, 0, r3, c5, c0, 0
        mrceq   p15, 0, r4, c6, c0, 0
record: ldr     ip, =outcome
        ldr     r7, [ip, #recorded - outcome]
        cmp     r7, #0
        stmeq   ip, {r1-r6}
        streq   r0, [ip, #24]
        str     ip, [ip, #recorded - outcome]
        ldr     r7, [ip, #home - outcome]
        and     r1, r1, #0x1f
        cmp     r7, #0x16               // Monitor mode is home if there is one
        bne     recover
        cmp     r1, r7
        smcne   #0
        mrc     p15, 0, r1, c1, c1, 0   // back to Secure state
        bic     r1, r1, #1
        mcr     p15, 0, r1, c1, c1, 0
recover:
        adr     lr, 1f
        movw    r1, #0x1d3
        msr     spsr_fsxc, r1
        movs    pc, lr
1:      ldr     ip, =stack
        ldr     sp, [ip]
        pop     {r4-r12, pc}

install_vectors:
        mrc     p15, 0, r0, c1, c0, 0   // the C library's start-up code may have set SCTLR.TE
        bic     r0, r0, #1 << 30
        mcr     p15, 0, r0, c1, c0, 0
        isb
        adr     r0, table
        mcr     p15, 0, r0, c12, c0, 0
        mrc     p15, 0, r1, c0, c1, 1   // ID_PFR1.Security
        tst     r1, #0xf0
        bxeq    lr
        mcr     p15, 0, r0, c12, c0, 1
        cps     #0x16
        mov     r1, #1
        mcr     p15, 0, r1, c1, c1, 0
        isb
        mcr     p15, 0, r0, c12, c0, 0
        mcr     p15, 4, r0, c12, c0, 0
        mov     r1, #0
        mcr     p15, 0, r1, c1, c1, 0
        cps     #0x13
        ldr     r0, =home
        mov     r1, #0x16
        str     r1, [r0]
        bx      lr

attempt:
        push    {r4-r12, lr}
        ldr     ip, =recorded
        mov     r3, #0
        str     r3, [ip]
        str     sp, [ip, #stack - recorded]
        ldr     r3, [ip, #home - recorded]
        cmp     r3, #0x16
        bne     1f
        cps     #0x16
1:      msr     spsr_fsxc, r2
        movs    pc, r1

finished:
        svc     #0
#endif
