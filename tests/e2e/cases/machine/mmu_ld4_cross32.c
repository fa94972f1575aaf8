/* VLD4 and VST4 across a page boundary. Only the last element lies beyond it, so DFAR has one legal value. A
 * fault leaves the base register alone; the registers and memory it leaves UNKNOWN are not printed. */
#include "page_tables.h"
#include "try.h"

#define LD4 "vld4.16 {d0-d3}, [r0]!"
#define ST4 "vst4.16 {d0-d3}, [r0]!"

int main(void)
{
    volatile uint16_t *low = (uint16_t *)0x44000fe2, *high = (uint16_t *)0x44008000;
    for (int i = 0; i < 15; i++)
        low[i] = i;
    *high = 15;
    install_vectors();
    level3[0] = 0x44000000 | PAGE;
    mmu_on();
    printf("base %x\n", TRY("vld4 ending at the boundary", "", LD4, "", 0x80000fe0));
    printf("base %x\n", TRY("vld4 into no page", "", LD4, "", 0x80000fe2));
    level3[1] = 0x44008000 | PAGE | READ_ONLY; /* not physically adjacent */
    flush_tlb();
    printf("d3 lanes 3..2 %08x\n", TRY("vld4 into read-only page", "", LD4, "vmov r0, s7", 0x80000fe2));
    printf("base %x\n", TRY("vst4 into read-only page", "vmov.i16 d3, #0x77", ST4, "", 0x80000fe2));
    printf("protected halfword %u\n", *high);
    return 0;
}
