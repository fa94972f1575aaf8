/* SVC saves the IT state of the next instruction, UDF its own; the block resumes under the restored flags. */
#include <stdio.h>

#include "vectors.h"

static volatile unsigned taken, saved_it, flip;

HANDLER void on_exception(Frame *frame, unsigned slot)
{
    unsigned it = (frame->psr >> 8 & 0xfc) | (frame->psr >> 25 & 3);
    taken++, saved_it = it;
    if (slot == SLOT_UNDEFINED) {
        /* LR is already past the 16-bit UDF, so the IT state must be moved past it too. */
        it = it & 7 ? (it & 0xe0) | (it << 1 & 0x1f) : 0;
        frame->psr = (frame->psr & ~0x0600fc00) | (it & 0xfc) << 8 | (it & 3) << 25;
    }
    frame->psr ^= flip;
}

/* Runs block with Z set; r0 collects one bit for each ADD that executes. */
#define CASE(name, block)                                                                            \
    do {                                                                                             \
        unsigned r;                                                                                  \
        taken = saved_it = 0;                                                                        \
        asm volatile("movs r0, #0\n" block "\nmov %0, r0" : "=r"(r) : : "r0", "lr", "cc", "memory"); \
        printf("%s: taken %u it %02x executed %x\n", name, taken, saved_it, r);                      \
    } while (0)

int main(void)
{
    install_vectors();
    CASE("svc first", "itete eq; svceq #1; addne r0, #2; addeq r0, #4; addne r0, #8; adds r0, #16");
    CASE("svc second", "ittet eq; addeq r0, #1; svceq #1; addne r0, #4; addeq r0, #8; adds r0, #16");
    CASE("svc last", "ite ne; addne r0, #1; svceq #1; adds r0, #16");
    CASE("svc skipped", "itet eq; addeq r0, #1; svcne #1; addeq r0, #4; adds r0, #16");
    CASE("udf second", "ittet eq; addeq r0, #1; .inst.n 0xde00; addne r0, #4; addeq r0, #8; adds r0, #16");
    flip = 1 << 30;
    CASE("handler clears Z", "itete eq; svceq #1; addne r0, #2; addeq r0, #4; addne r0, #8; adds r0, #16");
    return 0;
}
