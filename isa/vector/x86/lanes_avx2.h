/* The vector registers as the host's own, for host SIMD paths. */
#pragma once

#include <immintrin.h>

#include "isa/vector/lanes.h"

/* The lanes of f. What lies above them is unspecified. */
INLINE __m128i read_host_vec(Cpu *cpu, unsigned slot, Form f)
{
    const void *bytes = vector_bytes(cpu, slot);
    /* No wider than the store that wrote it, or the host could not forward from that store. */
    return vec_bytes(f) > 8   ? _mm_loadu_si128(bytes)
           : vec_bytes(f) > 4 ? _mm_loadl_epi64(bytes)
                              : _mm_loadu_si32(bytes);
}

/* As write_vec(): in A64, and in the upper half of an S register, `value` must be zero above the lanes. */
INLINE void write_host_vec(Cpu *cpu, unsigned slot, __m128i value, Form f)
{
    void *bytes = vector_bytes(cpu, slot);
    if (!f.aarch32 || vec_bytes(f) > 8)
        _mm_storeu_si128(bytes, value);
    else if (vec_bytes(f) > 4)
        _mm_storel_epi64(bytes, value);
    else
        _mm_storeu_si32(bytes, value);
}

INLINE __m128i broadcast_host_value(int64_t value, Form f)
{
    switch (f.size) {
    case 0: return _mm_set1_epi8((char)value);
    case 1: return _mm_set1_epi16((short)value);
    case 2: return _mm_set1_epi32((int)value);
    default: return _mm_set1_epi64x(value);
    }
}

/* Lane `i` of a register, in every lane. */
INLINE __m128i broadcast_host_lane(Cpu *cpu, unsigned slot, unsigned i, Form f)
{
    return broadcast_host_value(read_lane(cpu, slot, i, f), f);
}
