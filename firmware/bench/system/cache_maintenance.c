/* A network driver's work on its DMA buffers: clean each packet that is sent, and invalidate each that
 * arrives. */
#include "bench.h"

enum { BUFFERS = 16, BUFFER_WORDS = 384, HEADER_WORDS = 16, LINE = 64 };

static _Alignas(LINE) uint32_t buffers[BUFFERS][BUFFER_WORDS];

KERNEL void send(uint32_t *packet, unsigned words, uint32_t sequence)
{
    for (int i = 0; i < HEADER_WORDS; i++)
        packet[i] += sequence + i;
    for (unsigned i = 0; i < words; i += LINE / 4)
        __asm__ volatile("dc cvac, %0" : : "r"(packet + i) : "memory");
    __asm__ volatile("dsb sy" : : : "memory");
}

KERNEL uint32_t receive(const uint32_t *packet, unsigned words)
{
    for (unsigned i = 0; i < words; i += LINE / 4)
        __asm__ volatile("dc civac, %0" : : "r"(packet + i) : "memory");
    __asm__ volatile("dsb sy" : : : "memory");
    uint32_t sum = 0;
    for (int i = 0; i < HEADER_WORDS; i++)
        sum += packet[i];
    return sum;
}

int main(void)
{
    for (unsigned round = 0; round < rounds(2400000); round++) {
        unsigned words = HEADER_WORDS + random_below(BUFFER_WORDS - HEADER_WORDS);
        send(buffers[round % BUFFERS], words, round);
        checksum_word(receive(buffers[(round + BUFFERS / 2) % BUFFERS], words));
    }
    checksum_all(buffers, sizeof buffers);
    checksum_print();
}
