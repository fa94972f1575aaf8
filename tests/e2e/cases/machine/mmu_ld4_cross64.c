/* LD4 and ST4 across a page boundary. Only the last element lies beyond it, so FAR has one legal value. A
 * fault leaves the base register alone; the registers and memory it leaves UNKNOWN are not printed. */
#include "page_tables.h"
#include "try.h"

#define LD4 "ld4 {v0.8h-v3.8h}, [x0], #64"
#define ST4 "st4 {v0.8h-v3.8h}, [x0], #64"

int main(void)
{
    volatile uint16_t *low = (uint16_t *)0x44000fc2, *high = (uint16_t *)0x44008000;
    for (int i = 0; i < 31; i++)
        low[i] = i;
    *high = 31;
    install_vectors();
    level3[0] = 0x44000000 | PAGE;
    mmu_on();
    printf("base %lx\n", TRY("ld4 ending at the boundary", "", LD4, "", 0x80000fc0));
    printf("base %lx\n", TRY("ld4 into no page", "", LD4, "", 0x80000fc2));
    level3[1] = 0x44008000 | PAGE | READ_ONLY; /* not physically adjacent */
    flush_tlb();
    printf("v3 lanes 7..4 %016lx\n", TRY("ld4 into read-only page", "", LD4, "mov x0, v3.d[1]", 0x80000fc2));
    printf("base %lx\n", TRY("st4 into read-only page", "movi v3.8h, #0x77", ST4, "", 0x80000fc2));
    printf("protected halfword %u\n", *high);
    return 0;
}
