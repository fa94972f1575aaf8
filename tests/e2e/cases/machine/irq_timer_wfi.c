/* The virtual timer wakes WFI through the GICv2 while IRQs are masked. Its interrupt is taken once they are
 * unmasked. */
#include <stdio.h>

#include "../../common/gic.h"
#include "vectors.h"

#ifdef __aarch64__
#define IRQ_ON() asm volatile("msr daifclr, #2; isb" : : : "memory")
#define IRQ_OFF() asm volatile("msr daifset, #2" : : : "memory")
#else
#define IRQ_ON() asm volatile("cpsie i; isb" : : : "memory")
#define IRQ_OFF() asm volatile("cpsid i" : : : "memory")
#endif

enum { TIMER_IRQ = 27, ISR_I = 0x80 };

static volatile unsigned taken, vector, id, running, active, saved;

HANDLER void on_exception(Frame *frame, unsigned slot)
{
    id = GICC(IAR), running = GICC(RPR), active = GICD(ACTIVE) >> TIMER_IRQ & 1;
    vector = slot * VECTOR_BYTES, saved = frame->psr & 0x1df, taken++;
    WRITE(CNTV_CTL, 0);
    GICC(EOIR) = id;
#ifndef __aarch64__
    frame->pc -= 4;
#endif
}

static int irq_is_pending(void)
{
    return (READ(ISR) & ISR_I) != 0;
}

int main(void)
{
    install_vectors();
    PRIORITY(TIMER_IRQ) = 0x80;
    GICD(ENABLE) = 1 << TIMER_IRQ;
    GICC(PMR) = 0xf0;
    GICD(CTLR) = GICC(CTLR) = 1;
    WRITE(CNTV_TVAL, 0x7fffffff);
    WRITE(CNTV_CTL, 1);
    printf("armed: ctl %u highest pending %u\n", (unsigned)READ(CNTV_CTL), (unsigned)GICC(HPPIR));
    WRITE(CNTV_TVAL, 100000);
    while (!irq_is_pending())
        asm volatile("wfi");
    printf("woken: ctl %u highest pending %u taken %u\n", (unsigned)READ(CNTV_CTL), (unsigned)GICC(HPPIR),
           taken);
    IRQ_ON();
    while (!taken) {
    }
    IRQ_OFF();
    printf("handler: vector %03x id %u priority %02x active %u spsr %03x\n", vector, id, running, active,
           saved);
    printf("after: taken %u active %u next id %u\n", taken, (unsigned)GICD(ACTIVE) >> TIMER_IRQ & 1,
           (unsigned)GICC(IAR));
    return 0;
}
