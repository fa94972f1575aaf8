/* Delay loops of the kinds that firmware has. Each waits for MICROSECONDS, and the counter is printed after
 * it. With COUNT_CYCLES set to 1, the cycle counter runs meanwhile. */
#include <stdint.h>
#include <stdio.h>

#ifndef MICROSECONDS
#define MICROSECONDS 100000
#endif
#ifndef COUNT_CYCLES
#define COUNT_CYCLES 0
#endif

#define CALLED __attribute__((noinline))

/* clang-format off */
#ifdef __aarch64__
#define READ(a64, aarch32) ({ uintptr_t read_; asm volatile("mrs %0, " a64 : "=r"(read_)); read_; })
#define WRITE(a64, aarch32, value) asm volatile("msr " a64 ", %0; isb" : : "r"((uintptr_t)(value)))
#define READ_COUNT(a64, op1) READ(a64, "")
#else
#define READ(a64, aarch32) ({ uintptr_t read_; asm volatile("mrc p15, 0, %0, " aarch32 : "=r"(read_)); read_; })
#define WRITE(a64, aarch32, value) asm volatile("mcr p15, 0, %0, " aarch32 "; isb" : : "r"((uintptr_t)(value)))
#define READ_COUNT(a64, op1) ({ uint64_t read_; asm volatile("mrrc p15, " op1 ", %Q0, %R0, c14" : "=r"(read_)); read_; })
#endif
/* clang-format on */

static uint32_t frequency;
static volatile uint64_t latest_count;
static volatile uint32_t counts_cycles = COUNT_CYCLES + 2; /* in .data either way, so the code is the same */

static CALLED uint64_t count(void)
{
    asm volatile("isb");
    return latest_count = READ_COUNT("cntpct_el0", "0");
}

static CALLED uint32_t milliseconds(void)
{
    return count() / (frequency / 1000);
}

static CALLED int key_is_ready(void)
{
    enum { RECEIVER_IS_EMPTY = 0x10 };
    return !(*(volatile uint32_t *)0x09000018 & RECEIVER_IS_EMPTY);
}

static inline uint64_t virtual_count(void)
{
    return READ_COUNT("cntvct_el0", "1");
}

static inline uintptr_t timer_control(void)
{
    return READ("cntv_ctl_el0", "c14, c3, 1");
}

static void until_deadline(uint32_t ticks)
{
    for (uint64_t end = virtual_count() + ticks; virtual_count() < end;)
        continue;
}

static void through_calls(uint32_t ticks)
{
    for (uint64_t start = count(); count() - start < ticks;)
        continue;
}

static void counting_down(uint32_t ticks)
{
    for (uint32_t previous = count(); ticks > 0;) {
        uint32_t now = count(), passed = now - previous;
        ticks -= passed < ticks ? passed : ticks;
        previous = now;
    }
}

static void waiting_for_events(uint32_t ticks)
{
    for (uint64_t start = count(); count() - start < ticks;)
        asm volatile("wfe");
}

static void polling_the_timer(uint32_t ticks)
{
    enum { ENABLE = 1, MASKED = 2, HAS_FIRED = 4 };
    WRITE("cntv_tval_el0", "c14, c3, 0", ticks);
    WRITE("cntv_ctl_el0", "c14, c3, 1", ENABLE | MASKED);
    while (!(timer_control() & HAS_FIRED))
        continue;
}

static void polling_the_gic(uint32_t ticks)
{
    enum { ENABLE = 1, VIRTUAL_TIMER = 1 << 27 };
    WRITE("cntv_tval_el0", "c14, c3, 0", ticks);
    WRITE("cntv_ctl_el0", "c14, c3, 1", ENABLE);
    while (!(*(volatile uint32_t *)0x08000200 & VIRTUAL_TIMER))
        continue;
    WRITE("cntv_ctl_el0", "c14, c3, 1", 0);
}

static void polling_the_uart(uint32_t ticks)
{
    for (uint64_t start = count(); !key_is_ready() && count() - start < ticks;)
        continue;
}

static void in_milliseconds(uint32_t ticks)
{
    for (uint32_t start = milliseconds(); milliseconds() - start < ticks / (frequency / 1000);)
        continue;
}

static void in_pieces(uint32_t ticks)
{
    for (uint64_t start = count(); !key_is_ready() && count() - start < ticks;)
        through_calls(frequency / 1000);
}

int main(void)
{
    static void (*const waits[])(uint32_t) = {
        until_deadline,  through_calls,    counting_down,   waiting_for_events, polling_the_timer,
        polling_the_gic, polling_the_uart, in_milliseconds, in_pieces,          through_calls,
    };
    frequency = READ("cntfrq_el0", "c14, c0, 0");
    WRITE("pmcntenset_el0", "c9, c12, 1", 1u << 31);
    WRITE("pmcr_el0", "c9, c12, 0", counts_cycles & 1);
    for (unsigned i = 0; i < sizeof waits / sizeof *waits; i++) {
        waits[i]((uint64_t)MICROSECONDS * frequency / 1000000);
        printf("%llu\n", (unsigned long long)count());
    }
    return 0;
}
