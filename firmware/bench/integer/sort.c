/* Sorts records with the C library's qsort and with a merge sort, then looks some up by bisection. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum { RECORDS = 2000, LOOKUPS = 500 };

typedef struct {
    uint32_t time;
    uint16_t priority, source;
} Record;

static Record records[RECORDS], scratch[RECORDS];

static int by_priority_then_time(const void *left, const void *right)
{
    const Record *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority - b->priority;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->source - b->source;
}

static int by_time(const void *left, const void *right)
{
    const Record *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

KERNEL void merge_sort_by_time(Record *items, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2, left = 0, right = half, done = 0;
    merge_sort_by_time(items, half);
    merge_sort_by_time(items + half, count - half);
    while (left < half)
        scratch[done++] =
            right < count && items[right].time < items[left].time ? items[right++] : items[left++];
    memcpy(items, scratch, done * sizeof *items);
}

int main(void)
{
    for (unsigned round = 0; round < rounds(410); round++) {
        for (int i = 0; i < RECORDS; i++) {
            uint32_t bits = random_bits();
            records[i] = (Record){.time = bits >> 18, .priority = bits % 8, .source = i};
        }
        qsort(records, RECORDS, sizeof *records, by_priority_then_time);
        checksum_sample(records, sizeof records);
        merge_sort_by_time(records, RECORDS);
        for (int i = 0; i < LOOKUPS; i++) {
            Record wanted = {.time = random_bits() >> 18};
            const Record *found = bsearch(&wanted, records, RECORDS, sizeof *records, by_time);
            if (found)
                checksum_word(found->source);
        }
    }
    checksum_all(records, sizeof records);
    checksum_print();
}
