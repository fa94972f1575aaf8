/* Counts the words of a text in a chained hash table. */
#include <ctype.h>
#include <string.h>

#include "bench.h"

enum { VOCABULARY = 1024, LONGEST = 12, TEXT = 32768, WINDOW = TEXT / 2, BUCKETS = 512 };

typedef struct Entry {
    struct Entry *next;
    uint32_t hash, count;
    char word[LONGEST + 1];
} Entry;

static char text[TEXT + LONGEST + 2];
static Entry *buckets[BUCKETS], entries[VOCABULARY + 2]; /* the window may cut a word at each end */
static size_t entry_count;

static uint32_t fnv1a(const char *word)
{
    uint32_t hash = 0x811c9dc5;
    while (*word)
        hash = (hash ^ (uint8_t)*word++) * 0x01000193;
    return hash;
}

KERNEL Entry *find_or_add(const char *word)
{
    uint32_t hash = fnv1a(word);
    Entry **bucket = &buckets[hash % BUCKETS];
    for (Entry *entry = *bucket; entry; entry = entry->next)
        if (entry->hash == hash && strcmp(entry->word, word) == 0)
            return entry;
    Entry *entry = &entries[entry_count++];
    *entry = (Entry){.next = *bucket, .hash = hash};
    strcpy(entry->word, word);
    return *bucket = entry;
}

KERNEL void count_words(const char *next, const char *end)
{
    memset(buckets, 0, sizeof buckets);
    entry_count = 0;
    while (next < end) {
        char word[LONGEST + 1];
        size_t length = 0;
        for (; next < end && isalpha((uint8_t)*next); next++)
            word[length++] = tolower((uint8_t)*next);
        word[length] = 0;
        if (length)
            find_or_add(word)->count++;
        next++;
    }
}

/* As in prose, a few words make up most of the text. */
static void write_text(void)
{
    static char words[VOCABULARY][LONGEST + 1];
    for (int i = 0; i < VOCABULARY; i++)
        for (int length = 2 + random_below(i < 32 ? 3 : LONGEST - 1); length--;)
            words[i][length] = "eeetttaaooiinnsshhrrdlcumwfgypbv"[random_below(32)];
    for (char *end = text; end < text + TEXT;) {
        char *start = end;
        end += strlen(strcpy(end, words[random_below(2 << random_below(10))]));
        if (random_below(10) == 0)
            *start = toupper((uint8_t)*start);
        *end++ = "     ,.\n"[random_below(8)];
    }
}

int main(void)
{
    write_text();
    for (unsigned round = 0; round < rounds(1900); round++) {
        const char *start = text + random_below(TEXT - WINDOW);
        count_words(start, start + WINDOW);
        const Entry *sample = &entries[random_below(entry_count)];
        checksum_word(entry_count + sample->hash * sample->count);
    }
    checksum_print();
}
