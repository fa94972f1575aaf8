// MEGABYTES of A64 functions, all different, made by the assembler from a seeded choice of statements.
// Each is uint32_t f(uint32_t value, uint32_t fields[256]), and is about 66 instructions long.
#if WORK_PERCENT == 0
#define FUNCTIONS (MEGABYTES * 64)
#else
#define FUNCTIONS (MEGABYTES * 4000)
#endif

        .set    seed, 1

// Each statement is about four instructions that update \a from \b, with \t as a temporary.

        .macro  update_field a, b, t
        ldr     \t, [x1, #field]
        add     \a, \a, \t
        eor     \t, \t, \b, ror #small
        str     \t, [x1, #field]
        .endm

// A branch that is taken seven times in eight.
        .macro  skip a, b, t
        tst     \b, #7 << small
        b.ne    1f
        ldrb    \t, [x1, #field + 1]
        sub     \a, \a, \t
1:
        .endm

// A check that hardly ever fails.
        .macro  check a, b, t
        cmp     \a, #field
        b.lo    1f
        mov     \t, #(seed >> 12 & 0xffff)
        madd    \a, \b, \t, \a
1:
        .endm

        .macro  maximum a, b, t
        ldr     \t, [x1, #field]
        cmp     \t, \b
        csel    \t, \t, \b, hi
        eor     \a, \a, \t
        .endm

        .macro  call_helper a, b, t
        mov     w7, \b
        mov     w8, #field
        bl      exchange
        add     \a, \a, w7
        .endm

// It goes one way fifteen times in sixteen.
        .macro  if_else a, b, t
        tst     \b, #15 << small
        b.eq    1f
        sub     \a, \a, \b, lsl #small
        b       3f
1:      orn     \a, \b, \a
3:
        .endm

        .macro  spill a, b, t
        str     \a, [sp, #16]
        ldrsh   \t, [x1, #field + 2]
        ldr     \a, [sp, #16]
        add     \a, \a, \t, asr #2
        .endm

        .macro  look_up a, b, t
        ubfx    \t, \b, #small, #8
        ldr     \t, [x1, \t, uxtw #2]
        add     \a, \a, #field
        add     \a, \t, \a, lsr #1
        .endm

        .macro  statement registers:vararg
        .set    seed, (seed * 1103515245 + 12345) & 0x7fffffff
        .set    field, (seed >> 8 & 255) * 4
        .set    small, 1 + (seed >> 16 & 15)
        .set    kind, seed >> 27
        .if     kind < 3
        update_field \registers
        .elseif kind < 6
        skip \registers
        .elseif kind < 8
        check \registers
        .elseif kind < 10
        maximum \registers
        .elseif kind < 11
        call_helper \registers
        .elseif kind < 12
        if_else \registers
        .elseif kind < 13
        spill \registers
        .else
        look_up \registers
        .endif
        .endm

        .text
exchange:
        ldr     w9, [x1, x8]
        str     w7, [x1, x8]
        eor     w7, w7, w9
        ret

        .section .rodata
        .balign 8
        .global function_count, functions
function_count:
        .word   FUNCTIONS, 0
functions:

        .rept   FUNCTIONS
        .section .rodata
        .quad   2f
        .text
2:      stp     x29, x30, [sp, #-32]!
        ldp     w2, w3, [x1, #(seed >> 8 & 31) * 8]
        .rept   5
        statement w2, w0, w4
        statement w3, w2, w5
        statement w0, w3, w6
        .endr
        add     w2, w2, w3
        eor     w0, w0, w2
        ldp     x29, x30, [sp], #32
        ret
        .endr

        .section .note.GNU-stack, "", %progbits
