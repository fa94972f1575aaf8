/* Exclusive pairs of every size succeed in a retry loop; a store with no open monitor fails and writes
 * nothing. The board's RAM supports exclusives with the MMU off. */
#include <stdint.h>
#include <stdio.h>

static volatile uint64_t cell __attribute__((aligned(16)));
#ifdef __aarch64__
#define INCREMENT(size) "1: ldxr" size " w1, [%1]; add w1, w1, #1; stxr" size " w2, w1, [%1]; cbnz w2, 1b\n"
#define INCREMENT64 "1: ldxr x1, [%1]; add x1, x1, #1; stxr w2, x1, [%1]; cbnz w2, 1b\n"
#define OPEN "ldxr w1, [%1]\n"
#define STORE "mov w1, #0x77; stxr w2, w1, [%1]\n"
#define RUN(code) asm volatile(code "mov %w0, w2" : "=r"(status) : "r"(&cell) : "x1", "x2", "memory")
#else
#define INCREMENT(size) \
    "1: ldrex" size " r1, [%1]; add r1, #1; strex" size " r2, r1, [%1]; cmp r2, #0; bne 1b\n"
#define INCREMENT64 \
    "1: ldrexd r0, r1, [%1]; adds r0, #1; adc r1, #0; strexd r2, r0, r1, [%1]; cmp r2, #0; bne 1b\n"
#define OPEN "ldrex r1, [%1]\n"
#define STORE "mov r1, #0x77; strex r2, r1, [%1]\n"
#define RUN(code) \
    asm volatile(code "mov %0, r2" : "=r"(status) : "r"(&cell) : "r0", "r1", "r2", "cc", "memory")
#endif
#define CASE(name, code)                                                                                 \
    do {                                                                                                 \
        unsigned status;                                                                                 \
        cell = 0x11223344ffffffff;                                                                       \
        RUN(code);                                                                                       \
        printf("%s: status %u memory %08x%08x\n", name, status, (unsigned)(cell >> 32), (unsigned)cell); \
    } while (0)

int main(void)
{
    CASE("byte", INCREMENT("b"));
    CASE("halfword", INCREMENT("h"));
    CASE("word", INCREMENT(""));
    CASE("doubleword", INCREMENT64);
    CASE("after clrex", OPEN "clrex\n" STORE);
    CASE("second store", INCREMENT("") STORE);
    return 0;
}
