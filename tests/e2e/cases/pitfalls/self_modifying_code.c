/* After a store, cache maintenance and an ISB, the new instruction runs: however often the old one ran,
 * whatever kind of store wrote it, and even if it lies further down the running routine. */
#include <stdint.h>
#include <stdio.h>

/* RETURNS(k) is an instruction that puts k in register 0. SYNC makes the one at register 0 visible. */
#ifdef __aarch64__
#define RETURNS(k) (0x52800000u | (k) << 5)
#define BYTE 0
#define STORE "str w1, [x0];"
#define SYNC "dc cvau, x0; dsb ish; ic ivau, x0; dsb ish; isb;"
#define RETURN "ret;"
#define VECTOR_STORE "fmov s0, %w1; st1 {v0.s}[0], [%0]"
#define MODE ""
#else
#ifdef __thumb__
#define RETURNS(k) (0x0000f240u | (k) << 16)
#define BYTE 2
#define MODE ".syntax unified; .thumb;"
#else
#define RETURNS(k) (0xe3a00000u | (k))
#define BYTE 0
#define MODE ".syntax unified; .arm;"
#endif
#define STORE "str r1, [r0];"
#define SYNC \
    "mcr p15, 0, r0, c7, c11, 1; dsb; mcr p15, 0, r0, c7, c5, 1; mcr p15, 0, r0, c7, c5, 6; dsb; isb;"
#define RETURN "bx lr;"
#define VECTOR_STORE "vmov s0, %1; vst1.32 {d0[0]}, [%0]"
#endif

/* Three entries to one routine in RAM, each falling through to the next. Only T32 needs the NOP padding. */
/* clang-format off */
asm(".pushsection .data;" MODE ".balign 64;"
    ".type store_and_run, %function; store_and_run:" STORE
    ".type sync_and_run, %function; sync_and_run:" SYNC ".balignw 4, 0xbf00;"
    ".type run, %function; run: .skip 4;" RETURN ".popsection");
/* clang-format on */
extern int store_and_run(volatile void *slot, uint32_t insn), sync_and_run(volatile void *slot), run(void);

int main(void)
{
    volatile uint32_t *slot = (volatile uint32_t *)((uintptr_t)run & ~(uintptr_t)1);
    volatile uint8_t *byte = (volatile uint8_t *)slot + BYTE;
    int sum = 0;

    store_and_run(slot, RETURNS(1));
    for (int i = 0; i < 1000; i++)
        sum += run();
    printf("hot %d\n", sum);

    *slot = RETURNS(2);
    printf("rewritten %d\n", sync_and_run(slot));

    *byte = (uint8_t)(RETURNS(3) >> 8 * BYTE);
    printf("rewritten by one byte %d\n", sync_and_run(slot));

    asm volatile(VECTOR_STORE : : "r"(slot), "r"(RETURNS(4)) : "d0", "memory");
    printf("rewritten by a vector store %d\n", sync_and_run(slot));

    sum = 0;
    for (int i = 0; i < 100; i++)
        sum += store_and_run(slot, RETURNS(i));
    printf("patched while running %d\n", sum);
    return 0;
}
