#include "sim/core/stitch/code_cache.h"

#include <sys/mman.h>

uint8_t *code_cache_start(CodeCache *cache)
{
    return cache->memory + -(uintptr_t)cache->memory % CODE_CHUNK_BYTES;
}

static uint8_t *chunk_start(CodeCache *cache, size_t chunk)
{
    return code_cache_start(cache) + chunk * CODE_CHUNK_BYTES;
}

void code_cache_empty(CodeCache *cache)
{
    cache->hot = cache->cold = NULL;
    cache->chunk_count = 0;
}

static bool set_writable(CodeCache *cache, size_t chunk, bool writable)
{
    if (cache->is_writable[chunk] != writable && mprotect(chunk_start(cache, chunk), CODE_CHUNK_BYTES,
                                                          PROT_READ | (writable ? PROT_WRITE : PROT_EXEC)))
        cache->is_refused = true;
    cache->is_writable[chunk] = writable;
    return !cache->is_refused;
}

bool code_cache_add_chunk(CodeCache *cache)
{
    if (cache->chunk_count == CODE_CHUNKS)
        return false;
    cache->hot = chunk_start(cache, cache->chunk_count);
    cache->cold = cache->hot + CODE_CHUNK_BYTES;
    host_prefer_huge_pages(cache->hot, CODE_CHUNK_BYTES);
    return set_writable(cache, cache->chunk_count++, true);
}

bool code_cache_make_writable(CodeCache *cache, const uint8_t *code)
{
    return set_writable(cache, (size_t)(code - code_cache_start(cache)) / CODE_CHUNK_BYTES, true);
}

bool code_cache_make_executable(CodeCache *cache)
{
    for (unsigned chunk = 0; chunk < cache->chunk_count; chunk++)
        set_writable(cache, chunk, false);
    return !cache->is_refused;
}
