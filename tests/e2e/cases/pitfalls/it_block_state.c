/* Each instruction of an IT block tests the flags as they are when it is reached, and advances the state
 * whether or not it runs. The state ends with the block and survives an exception inside it. */
#include <stdio.h>

/* The SVC handler copies SPSR to r1. */
asm(".pushsection .text.vectors, \"ax\"; .arm; .balign 32; vectors: b .; b .;"
    "mrs r1, spsr; movs pc, lr; .popsection");

/* Takes exceptions in A32 state, at the table above. */
static void install_vectors(void)
{
    extern char vectors[];
    unsigned sctlr;
    asm volatile("mrc p15, 0, %0, c1, c0, 0" : "=r"(sctlr));
    sctlr &= ~(1u << 30 | 1u << 13);
    asm volatile("mcr p15, 0, %0, c1, c0, 0; mcr p15, 0, %1, c12, c0, 0; isb" : : "r"(sctlr), "r"(vectors));
}

/* Runs code with r0 = 0, then prints r0 and the condition flags. */
#define SHOW(what, code)                                              \
    do {                                                              \
        unsigned r0, apsr;                                            \
        asm volatile("movs r0, #0;" code "; mrs %1, apsr; mov %0, r0" \
                     : "=r"(r0), "=r"(apsr)                           \
                     :                                                \
                     : "r0", "r1", "lr", "s0", "cc");                 \
        printf("r0 %08x nzcv %x  %s\n", r0, apsr >> 28, what);        \
    } while (0)

int main(void)
{
    install_vectors();
    SHOW("a narrow add sets no flags", "cmp r0, r0; itt eq; addeq.n r0, #1; addeq.n r0, #2");
    SHOW("a compare steers the rest", "cmp r0, r0; itte eq; cmpeq r0, #1; addeq r0, #1; addne r0, #2");
    SHOW("skipped wide instructions count",
         "cmp r0, #1; itete eq; addeq.w r0, #1; addne.w r0, #2; addeq.n r0, #4; addne.n r0, #8");
    SHOW("a skipped load touches nothing", "mvn r1, #0; cmp r0, #1; ite eq; ldreq r0, [r1]; movne r0, #5");
    SHOW(
        "a load, then a branch after the block",
        "mov r1, sp; cmp r0, #1; itt ne; ldrne r1, [r1]; cmpne r0, #0; beq 1f; adds r0, #1; 1: add.w r0, #2");
    SHOW("a branch ends the block", "cmp r0, r0; it eq; beq 1f; adds r0, #1; 1: subs r0, #2");
    SHOW("a skipped divide raises nothing",
         "vmsr fpscr, r0; vmov s0, r0; cmp r0, #1; it eq; vdiveq.f32 s0, s0, s0; vmrs r0, fpscr");
    SHOW("the block resumes after SVC",
         "cmp r0, r0; itete eq; svceq #1; addne r0, #1; addeq r0, #2; addne r0, #4");
    SHOW("SVC saves the advanced state", "cmp r0, r0; itete eq; svceq #1; nopne; nopeq; nopne; and r0, r1, "
                                         "#0x06000000; and r1, #0xfc00; orr r0, r1");
    return 0;
}
