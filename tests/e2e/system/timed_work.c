/* Loops that look like waits for most of the time. With COUNT_CYCLES set to 1, the cycle counter runs, so
 * nothing is skipped. The test links in random ones. */
#include <stdint.h>
#include <stdio.h>

#ifndef COUNT_CYCLES
#define COUNT_CYCLES 0
#endif

static volatile uintptr_t counts_cycles = COUNT_CYCLES + 2; /* in .data either way, so the code is the same */
volatile unsigned hits;

void report(const char *name);
void random_loops(void);

static inline uint64_t now(void)
{
    uint64_t count;
#ifdef __aarch64__
    asm volatile("mrs %0, cntvct_el0" : "=r"(count));
#else
    asm volatile("mrrc p15, 1, %Q0, %R0, c14" : "=r"(count));
#endif
    return count;
}

/* The plain wait makes halfstep look for the next one soon. */
void report(const char *name)
{
    printf("%s: %u at %llu\n", name, hits, (unsigned long long)now());
    hits = 0;
    for (uint64_t end = now() + 10000; now() < end;)
        continue;
}

#define FOR_TICKS(ticks) for (uint64_t start = now(), passed; (passed = now() - start) < (ticks);)

int main(void)
{
#ifdef __aarch64__
    asm volatile("msr pmcntenset_el0, %0; msr pmcr_el0, %1" : : "r"(1ul << 31), "r"(counts_cycles & 1));
#else
    asm volatile("mcr p15, 0, %0, c9, c12, 1; mcr p15, 0, %1, c9, c12, 0"
                 :
                 : "r"(1u << 31), "r"(counts_cycles & 1));
#endif
    FOR_TICKS(100000) if (passed >= 50000 && passed < 51000) hits++;
    report("window");
    FOR_TICKS(200000) if ((uint32_t)passed % 62500 < 1000) hits++;
    report("duty cycle");
    FOR_TICKS(100000) if (passed < 10000) hits++;
    report("work, then rest");
    for (unsigned at = 30000; at < 31000; at += 100) {
        FOR_TICKS(40000) if (passed - at < 250) hits = 1;
        report("flag");
    }
    while ((uint32_t)now() % 62500 >= 10)
        continue;
    report("phase");
    for (uint64_t end = now() + 100000; now() >> 2 != end >> 2;)
        continue;
    report("equality");
    uint32_t sum = 0;
    FOR_TICKS(100000) sum += passed;
    hits = sum;
    report("sum");
    random_loops();
    return 0;
}
