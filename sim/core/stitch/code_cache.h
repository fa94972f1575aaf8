/* The memory that holds stitched code. A chunk of it is either writable or executable, never both. */
#pragma once

#include "sim/core/host.h"

/* A chunk is one of the host's huge pages, whose protection is quick to change. */
enum { CODE_CHUNK_BYTES = HOST_HUGE_PAGE_BYTES, CODE_CHUNKS = 16 };

/* Start it zeroed, in memory from host_reserve(). */
typedef struct CodeCache {
    /* What is free of the latest chunk. Hot code fills it upward and cold code downward. */
    uint8_t *hot, *cold;
    unsigned chunk_count;
    bool is_writable[CODE_CHUNKS];
    bool is_refused; /* the host would not change a chunk's protection */
    uint8_t memory[(CODE_CHUNKS + 1) * CODE_CHUNK_BYTES];
} CodeCache;

uint8_t *code_cache_start(CodeCache *cache);
void code_cache_empty(CodeCache *cache);

/* These fail if the host refuses, and the first also if the cache is full. */
bool code_cache_add_chunk(CodeCache *cache);
bool code_cache_make_writable(CodeCache *cache, const uint8_t *code);
bool code_cache_make_executable(CodeCache *cache);
