// One megabyte of A64 functions, all different, made by the assembler from a seeded choice of statements.
// Each is uint32_t f(uint32_t value, uint32_t fields[256]), and is 64 instructions long.
#if defined WORK_PERCENT && WORK_PERCENT == 0
#define FUNCTIONS 256
#else
#define FUNCTIONS 4096
#endif

        .set    seed, 1

// Four instructions that update \a from \b, with \t as a temporary.
        .macro  statement a, b, t
        .set    seed, (seed * 1103515245 + 12345) & 0x7fffffff
        .set    field, (seed >> 8 & 255) * 4
        .set    small, 1 + (seed >> 16 & 15)
        .if     seed >> 28 < 2
        ldr     \t, [x1, #field]
        add     \a, \a, \t
        eor     \t, \t, \b, ror #small
        str     \t, [x1, #field]
        .elseif seed >> 28 < 4          // a branch that is taken seven times in eight
        tst     \b, #7 << small
        b.ne    1f
        ldrb    \t, [x1, #field + 1]
        sub     \a, \a, \t
1:
        .elseif seed >> 28 < 5          // a check that hardly ever fails
        cmp     \a, #field
        b.lo    1f
        mov     \t, #(seed >> 12 & 0xffff)
        madd    \a, \b, \t, \a
1:
        .elseif seed >> 28 < 6
        ldr     \t, [x1, #field]
        cmp     \t, \b
        csel    \t, \t, \b, hi
        eor     \a, \a, \t
        .else
        ubfx    \t, \b, #small, #8
        ldr     \t, [x1, \t, uxtw #2]
        add     \a, \a, #field
        add     \a, \t, \a, lsr #1
        .endif
        .endm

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
2:      ldp     w2, w3, [x1, #(seed >> 8 & 31) * 8]
        .rept   5
        statement w2, w0, w4
        statement w3, w2, w5
        statement w0, w3, w6
        .endr
        add     w2, w2, w3
        eor     w0, w0, w2
        ret
        .endr

        .section .note.GNU-stack, "", %progbits
