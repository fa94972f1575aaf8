/* The host SIMD paths of structure.h, which look the whole access up once. They leave a list that wraps past
 * the last register to the portable code, so that each member is at a fixed distance from the first. */
#pragma once

#include "isa/vector/structure.h"
#include "isa/vector/x86/interleave_avx2.h"

INLINE bool list_wraps(const Op *op, unsigned count, unsigned stride)
{
    return UNLIKELY(op->d >= COUNT(((Registers *)0)->vector_words) - (count - 1) * stride) && count > 1;
}

INLINE __m128i load_host_vec(const uint8_t *bytes, bool whole)
{
    return whole ? _mm_loadu_si128((const void *)bytes) : _mm_loadl_epi64((const void *)bytes);
}

INLINE void store_host_vec(uint8_t *bytes, __m128i value, bool whole)
{
    if (whole)
        _mm_storeu_si128((void *)bytes, value);
    else
        _mm_storel_epi64((void *)bytes, value);
}

/* In AArch32, what is stored has often been written as two D registers. The host can forward each of those to
 * a load of its own, but not both to one. */
INLINE __m128i read_member(const uint8_t *member, Form f)
{
    if (f.aarch32 && vec_bytes(f) == 16)
        return (__m128i)_mm_loadh_pi((__m128)load_host_vec(member, false), (const void *)(member + 8));
    return load_host_vec(member, vec_bytes(f) == 16);
}

/* In A64, `value` must be zero above the lanes. */
INLINE void write_member(uint8_t *member, __m128i value, Form f)
{
    store_host_vec(member, value, !f.aarch32 || vec_bytes(f) == 16);
}

INLINE void load_structures(uint8_t *first, const uint8_t *memory, unsigned count, size_t step,
                            bool interleaved, bool completes_quadwords, Form f)
{
    size_t bytes = count * vec_bytes(f), width = interleaved ? 16 : vec_bytes(f);
    __m128i v[MAX_STRUCTURE_MEMBERS] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < MAX_STRUCTURE_MEMBERS; i++)
        if (i * width < bytes)
            v[i] = load_host_vec(memory + i * width, width == 16 && 16 * i + 8 < bytes);
    if (interleaved)
        deinterleave_host_vectors(v, count, f);
    if (completes_quadwords) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            complete_quadword(first + i * step, v[i]);
        return;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        write_member(first + i * step, v[i], f);
}

INLINE void store_structures(const uint8_t *first, uint8_t *memory, unsigned count, size_t step,
                             bool interleaved, Form f)
{
    size_t bytes = count * vec_bytes(f), width = interleaved ? 16 : vec_bytes(f);
    __m128i v[MAX_STRUCTURE_MEMBERS] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        v[i] = read_member(first + i * step, f);
    if (interleaved)
        interleave_host_vectors(v, count, f);
#pragma GCC unroll 4
    for (size_t i = 0; i < MAX_STRUCTURE_MEMBERS; i++)
        if (i * width < bytes)
            store_host_vec(memory + i * width, v[i], width == 16 && 16 * i + 8 < bytes);
}

HOST_SIMD bool transfer_structures_avx2(Cpu *cpu, const Op *op, Form f, bool is_load, unsigned count,
                                        unsigned stride, bool interleaved)
{
    uint64_t address = structure_address(cpu, op, is_load, f);
    uint8_t *memory =
        host_memory(cpu, op, address, count * vec_bytes(f), f.size, is_load ? ACCESS_READ : ACCESS_WRITE, f);
    if (list_wraps(op, count, stride))
        return false;
    uint8_t *first = vector_bytes(cpu, op->d);
    bool in_halves = interleaved && vec_bytes(f) == 8 && stride == 4;
    advance_structure_base(cpu, op, address, f);
    if (is_load)
        load_structures(first, memory, count, 4 * stride, interleaved, in_halves && is_upper_half(op->d, f),
                        f);
    else
        store_structures(first, memory, count, 4 * stride, interleaved, f);
    return true;
}

/* A load stores each register whole, so that the host can forward it to an instruction that reads it all. */
HOST_SIMD bool transfer_lane_avx2(Cpu *cpu, const Op *op, Form f, bool is_load, unsigned count,
                                  unsigned stride)
{
    uint64_t address = structure_address(cpu, op, is_load, f);
    uint8_t *memory =
        host_memory(cpu, op, address, count << f.size, f.size, is_load ? ACCESS_READ : ACCESS_WRITE, f);
    if (list_wraps(op, count, stride))
        return false;
    uint8_t *member = vector_bytes(cpu, op->d);
    __m128i chosen = lane_mask(op->index, f);
#pragma GCC unroll 4
    for (unsigned i = 0; i < count; i++, member += 4 * stride) {
        /* This is how gcc loads a scalar half, and the host would stall on reading the whole D register. */
        if (is_load && f.aarch32 && f.size == 1 && count == 1)
            write_lane(cpu, op->d, op->index, structure_element(memory, 0, f), f);
        else if (is_load)
            write_member(member,
                         lanes_choose(chosen, broadcast_host_value(structure_element(memory, i, f), f),
                                      load_host_vec(member, !f.aarch32)),
                         f);
        else
            memcpy(memory + (i << f.size), member + ((size_t)op->index << f.size), 1u << f.size);
    }
    advance_structure_base(cpu, op, address, f);
    return true;
}

HOST_SIMD bool load_replicated_avx2(Cpu *cpu, const Op *op, Form f, unsigned count, unsigned stride)
{
    uint64_t address = structure_address(cpu, op, true, f);
    const uint8_t *memory = host_memory(cpu, op, address, count << f.size, f.size, ACCESS_READ, f);
    if (list_wraps(op, count, stride))
        return false;
    uint8_t *member = vector_bytes(cpu, op->d);
#pragma GCC unroll 4
    for (unsigned i = 0; i < count; i++, member += 4 * stride)
        write_member(member, as_written(broadcast_host_value(structure_element(memory, i, f), f), f), f);
    advance_structure_base(cpu, op, address, f);
    return true;
}
