#include "sim/support/compression.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

const Compression gzip_compression = {".gz", "compressed with gzip", "zcat", "gzip", NULL};

static const Compression lacking[] = {
    {".xz", "compressed with xz", "xzcat", "xz", "\3757zXZ"},
    {".zst", "compressed with zstd", "zstdcat", "zstd", "\x28\xb5\x2f\xfd"},
    {".zstd", "compressed with zstd", "zstdcat", "zstd", "\x50\x2a\x4d\x18"}, /* as pzstd begins */
    {".bz2", "compressed with bzip2", "bzcat", "bzip2", "BZh"},
    {".bzip2", "compressed with bzip2", "bzcat", "bzip2", NULL},
    {".lz4", "compressed with lz4", "lz4cat", "lz4", "\x04\x22\x4d\x18"},
    {".lz4", "compressed with lz4", "lz4cat", "lz4",
     "\x02\x21\x4c\x18"}, /* the legacy format, which Linux uses */
    {".lzma", "compressed with lzma", "lzcat", "lzma", NULL},
    {".lz", "compressed with lzip", "lzip -dc", "lzip", "LZIP\1"},
    {".lzo", "compressed with lzop", "lzop -dc", "lzop", "\x89LZO"},
    {".br", "compressed with brotli", "brotli -dc", "brotli", NULL},
    {".Z", "compressed with compress", "zcat", "compress", "\x1f\x9d"},
    {".zip", "a zip archive", "unzip -p", "zip", "PK\3\4"},
    {".7z", "a 7-Zip archive", "7z e -so", "xz", "7z\xbc\xaf"},
    {".tar", "a tar archive", "tar -xOf", "gzip", NULL},
    {".tgz", "a tar archive", "tar -xOf", "gzip", NULL},
};

enum { LACKING_COUNT = sizeof lacking / sizeof *lacking };

static bool has_suffix(const char *name, size_t length, const Compression *compression)
{
    size_t size = strlen(compression->suffix);
    return length >= size && strncasecmp(name + length - size, compression->suffix, size) == 0;
}

const Compression *compression_named(const char *name, size_t length)
{
    for (size_t i = 0; i < LACKING_COUNT; i++)
        if (has_suffix(name, length, &lacking[i]))
            return &lacking[i];
    return has_suffix(name, length, &gzip_compression) ? &gzip_compression : NULL;
}

/* It has no magic number. But packers write the same properties, then a dictionary size that is a power of 2,
 * and a size that is unknown or small. No instruction that starts with the same byte looks like that. */
static bool has_lzma_header(const char *bytes, size_t size)
{
    struct __attribute__((packed)) {
        uint8_t properties;
        uint32_t dictionary_size;
        uint64_t size;
    } header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    return header.properties == 0x5d && header.dictionary_size >= 1 << 16 &&
           __builtin_popcount(header.dictionary_size) == 1 &&
           (header.size == UINT64_MAX || header.size <= UINT32_MAX);
}

const Compression *compression_of_bytes(const char *bytes, size_t size)
{
    for (size_t i = 0; i < LACKING_COUNT; i++) {
        const char *magic = lacking[i].magic;
        if (magic && size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0)
            return &lacking[i];
    }
    return has_lzma_header(bytes, size) ? compression_named(".lzma", strlen(".lzma")) : NULL;
}
