/* An event log, as in an operating system. Each record is written with interrupts masked, into a ring that is
 * found through TPIDR_EL1. With -DTIMESTAMPS, it reads the counter too. */
#include "bench.h"

enum { RECORDS = 256 };

typedef struct {
    uint32_t next, events[RECORDS], threads[RECORDS];
    uint32_t out_of_order; /* the times differ from run to run, so only their order is in the checksum */
} Log;

#define READ(name)                                        \
    ({                                                    \
        uint64_t value;                                   \
        __asm__ volatile("mrs %0, " #name : "=r"(value)); \
        value;                                            \
    })
#define WRITE(name, value) __asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(value)) : "memory")

KERNEL void record(uint32_t event)
{
    uint64_t masks = READ(daif);
    __asm__ volatile("msr daifset, #2" : : : "memory");
    Log *log = (Log *)READ(tpidr_el1);
    unsigned slot = log->next++ % RECORDS;
    log->events[slot] = event;
    log->threads[slot] = READ(sp_el0) + READ(tpidr_el0) + (READ(mpidr_el1) & 0xff) + READ(CurrentEL);
#ifdef TIMESTAMPS
    static uint64_t latest;
    __asm__ volatile("isb");
    uint64_t time = READ(cntvct_el0);
    log->out_of_order += time < latest;
    latest = time;
#endif
    WRITE(daif, masks);
}

int main(void)
{
    static Log log;
    WRITE(tpidr_el1, &log);
    __asm__ volatile("msr daifclr, #2");
    for (unsigned round = 0; round < rounds(ROUNDS); round++) {
        WRITE(sp_el0, round);
        WRITE(tpidr_el0, random_bits());
        WRITE(contextidr_el1, round & 0xff);
        for (int i = 0; i < 16; i++)
            record(random_bits());
        checksum_sample(&log, sizeof log);
    }
    checksum_all(&log, sizeof log);
    checksum_print();
}
