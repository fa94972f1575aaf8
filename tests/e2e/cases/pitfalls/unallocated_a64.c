/* Unallocated neighbours of FP16 and structure instructions take an exception with ESR 0x02000000. QEMU 7.2
 * is wrong: it executes the five words from 0x5e70d820 on, and aborts on each of the last three. QEMU 10.2
 * finds all fourteen undefined. */
#include <stdio.h>

/* The handler leaves the syndrome in x9 and skips the instruction. */
asm(".pushsection .text.vectors, \"ax\"; .balign 2048; vectors: .skip 0x200;"
    "mrs x9, esr_el1; mrs x10, elr_el1; add x10, x10, #4; msr elr_el1, x10; eret; .popsection");

static _Alignas(16) char buffer[64];

#define SHOW(word, what)                                                   \
    do {                                                                   \
        unsigned long esr;                                                 \
        asm volatile("mov x0, %1; mov x9, #0; .inst " #word "; mov %0, x9" \
                     : "=r"(esr)                                           \
                     : "r"(buffer)                                         \
                     : "x0", "x9", "x10", "v0", "v1", "memory");           \
        printf("%08x esr %08lx  %s\n", word, esr, what);                   \
    } while (0)

int main(void)
{
    asm volatile("adrp x9, vectors; add x9, x9, :lo12:vectors; msr vbar_el1, x9; isb" : : : "x9");
    SHOW(0x4e209c20, "control: MUL");
    SHOW(0x5e30d820, "control: FADDP h0, v1.2h");
    SHOW(0x0c408c00, "LD2 of .1d");
    SHOW(0x0d40d000, "LD1R with S set");
    SHOW(0x0d00c000, "replicating store");
    SHOW(0x0d404400, "LD1 halfword lane with size<0> set");
    SHOW(0x1f820020, "FMADD with type 2");
    SHOW(0x0e62f420, "FMAX of .1d");
    SHOW(0x5e70d820, "half FADDP with sz set");
    SHOW(0x5e70f820, "half FMAXP with sz set");
    SHOW(0x0e70c820, "half FMAXNMV with sz set");
    SHOW(0x2f00fc20, "half vector FMOV immediate with op set");
    SHOW(0x7ef8f820, "half vector FNEG in the scalar group");
    SHOW(0x5ef8f820, "half vector FABS in the scalar group");
    SHOW(0x7ef9f820, "half vector FSQRT in the scalar group");
    SHOW(0x0ef9f820, "half FRECPX in the vector group");
    return 0;
}
