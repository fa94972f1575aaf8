// Runs each case of a batch at EL0, in AArch64 or AArch32, and writes the states that they end in to the
// file "results". A software step brings control back after one instruction, wherever that branched to.
// SP points at the current Case; cases.h and state.h give the layout.

        .equ    COUNT, 0x41000000 + 0x300000
        .equ    CASES, COUNT + 16
        .equ    SCRATCH, 0x40800f00
        .equ    STATE_PC, 256
        .equ    STATE_FPCR, 272
        .equ    STATE_SYNDROME, 288
        .equ    STATE_V, 304
        .equ    CASE_BYTES, STATE_V + 512 + 512 + 16

        .macro  general move
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
        \move   x\n, [sp, #8 * \n]
        .endr
        .endm

        // Leaves x0 pointing at the case's memory.
        .macro  vectors move
        add     x0, sp, #STATE_V
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \move   q\n, [x0], #16
        .endr
        .endm

        .macro  copy_scratch from, to
        ldr     x1, =SCRATCH
        .rept   32
        ldp     x2, x3, [\from], #16
        stp     x2, x3, [\to], #16
        .endr
        .endm

        .global _start
_start: adr     x0, vector_table
        msr     vbar_el1, x0
        mov     x0, #3 << 20
        msr     cpacr_el1, x0
        msr     oslar_el1, xzr
        ldr     x0, =CASES
        mov     sp, x0
        ldr     x1, [x0, #COUNT - CASES]
        mov     x2, #CASE_BYTES
        mul     x1, x1, x2
        adr     x3, write_call
        str     x1, [x3, #16]
        add     x0, x0, x1
        msr     tpidr_el1, x0

next:   mrs     x0, tpidr_el1
        cmp     sp, x0
        b.eq    finish
        vectors ldr
        copy_scratch x0, x1
        ldp     x0, x1, [sp, #STATE_FPCR]
        msr     fpcr, x0
        msr     fpsr, x1
        ldp     x0, x1, [sp, #STATE_PC]
        msr     elr_el1, x0
        msr     spsr_el1, x1
        ubfx    x1, x1, #21, #1
        msr     mdscr_el1, x1
        ldr     x0, [sp, #8 * 31]
        msr     sp_el0, x0
        general ldr
        eret

record: general str
        mrs     x0, sp_el0
        str     x0, [sp, #8 * 31]
        mrs     x0, elr_el1
        mrs     x1, spsr_el1
        stp     x0, x1, [sp, #STATE_PC]
        mrs     x0, fpcr
        mrs     x1, fpsr
        stp     x0, x1, [sp, #STATE_FPCR]
        mrs     x0, esr_el1
        str     x0, [sp, #STATE_SYNDROME]
        vectors str
        copy_scratch x1, x0
        add     sp, sp, #CASE_BYTES
        b       next

finish: mov     x0, #0x01                       // SYS_OPEN
        adr     x1, open_call
        hlt     #0xf000
        adr     x1, write_call
        str     x0, [x1]
        mov     x0, #0x05                       // SYS_WRITE
        hlt     #0xf000
        cmp     x0, #0
        cset    x0, ne
exit:   adr     x1, exit_call
        str     x0, [x1, #8]
        mov     x0, #0x18                       // SYS_EXIT
        hlt     #0xf000
        .ltorg

        .balign 2048
vector_table:
        .org    vector_table + 0x200
        mov     x0, #2
        b       exit
        .org    vector_table + 0x400
        b       record
        .org    vector_table + 0x600
        b       record

        .balign 4096
open_call:
        .quad   name, 5, 7
write_call:
        .quad   0, CASES, 0
exit_call:
        .quad   0x20026, 0
name:   .asciz  "results"
