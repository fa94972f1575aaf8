/* Integer arithmetic on all the lanes of a host vector, for any size and sign. This fills the gaps in the
 * host's instruction set, so that a host SIMD path need not know of them. Lanes above those of the form hold
 * anything.
 */
#pragma once

#include "fp/host/lanes.h"
#include "isa/vector/integer_lanes.h"
#include "isa/vector/x86/lanes_avx2.h"

typedef int8_t HostBytes __attribute__((vector_size(16)));

INLINE HostBytes byte_numbers(void)
{
    return (HostBytes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}

/* For a constant, in lanes of any size. */
INLINE __m128i each_lane(uint64_t value, Form f)
{
    uint64_t mask = ones(lane_bits(f));
    return fp_host_splat(FP_DOUBLE, (value & mask) * (UINT64_MAX / mask));
}

/* Ones in lane `i`. */
INLINE __m128i lane_mask(unsigned i, Form f)
{
    return _mm_cmpeq_epi8((__m128i)(byte_numbers() >> f.size), _mm_set1_epi8((char)i));
}

INLINE __m128i only_lanes_of(__m128i x, Form f)
{
    if (vec_bytes(f) >= 8)
        return vec_bytes(f) == 8 ? _mm_move_epi64(x) : x;
    return x & _mm_cvtsi64_si128((int64_t)ones(8 * vec_bytes(f)));
}

/* With the zeros above the lanes that A64 writes. */
INLINE __m128i as_written(__m128i x, Form f)
{
    return f.aarch32 ? x : only_lanes_of(x, f);
}

/* Writes the lanes of f and returns true, as a host SIMD path does that has done its work. */
INLINE bool finish_with(Cpu *cpu, unsigned slot, __m128i result, Form f)
{
    write_host_vec(cpu, slot, as_written(result, f), f);
    return true;
}

/* Whether a slot is an odd D register of AArch32. */
INLINE bool is_upper_half(unsigned slot, Form f)
{
    return f.aarch32 && slot & 2;
}

/* Writes an odd D register by storing all of its Q register. Compilers make a Q register by narrowing or
 * loading into each half in turn, and the host would stall on reading what two stores had written. */
INLINE void complete_quadword(uint8_t *upper_half, __m128i value)
{
    void *whole = upper_half - 8;
    _mm_storeu_si128(whole, _mm_unpacklo_epi64(_mm_loadl_epi64(whole), value));
}

INLINE bool any_bit_set(__m128i x, Form f)
{
    x = only_lanes_of(x, f);
    return !_mm_testz_si128(x, x);
}

/* Sets FPSR.QC if any bit of a lane is set. Since QC is sticky, the host predicts both branches. */
INLINE void note_saturated_lanes(Cpu *cpu, __m128i x, Form f)
{
    if (LIKELY(!cpu->regs.qc) && UNLIKELY(any_bit_set(x, f)))
        cpu->regs.qc = true;
}

/* From `x` where `mask` is set, and otherwise from `y`. */
INLINE __m128i lanes_choose(__m128i mask, __m128i x, __m128i y)
{
    return _mm_blendv_epi8(y, x, mask);
}

INLINE __m128i lanes_add(__m128i x, __m128i y, Form f)
{
    switch (f.size) {
    case 0: return _mm_add_epi8(x, y);
    case 1: return _mm_add_epi16(x, y);
    case 2: return _mm_add_epi32(x, y);
    default: return _mm_add_epi64(x, y);
    }
}

INLINE __m128i lanes_subtract(__m128i x, __m128i y, Form f)
{
    switch (f.size) {
    case 0: return _mm_sub_epi8(x, y);
    case 1: return _mm_sub_epi16(x, y);
    case 2: return _mm_sub_epi32(x, y);
    default: return _mm_sub_epi64(x, y);
    }
}

INLINE __m128i lanes_add_or_subtract(__m128i x, __m128i y, bool sub, Form f)
{
    return sub ? lanes_subtract(x, y, f) : lanes_add(x, y, f);
}

INLINE bool finish_accumulating(Cpu *cpu, unsigned slot, __m128i value, Accumulate accumulate, Form f)
{
    if (accumulate != ACCUMULATE_NONE)
        value =
            lanes_add_or_subtract(read_host_vec(cpu, slot, f), value, accumulate == ACCUMULATE_SUBTRACT, f);
    return finish_with(cpu, slot, value, f);
}

INLINE __m128i lanes_equal(__m128i x, __m128i y, Form f)
{
    switch (f.size) {
    case 0: return _mm_cmpeq_epi8(x, y);
    case 1: return _mm_cmpeq_epi16(x, y);
    case 2: return _mm_cmpeq_epi32(x, y);
    default: return _mm_cmpeq_epi64(x, y);
    }
}

INLINE __m128i lanes_greater_signed(__m128i x, __m128i y, Form f)
{
    switch (f.size) {
    case 0: return _mm_cmpgt_epi8(x, y);
    case 1: return _mm_cmpgt_epi16(x, y);
    case 2: return _mm_cmpgt_epi32(x, y);
    default: return _mm_cmpgt_epi64(x, y);
    }
}

INLINE __m128i top_bits(Form f)
{
    return each_lane(UINT64_C(1) << (lane_bits(f) - 1), f);
}

INLINE __m128i lanes_greater(__m128i x, __m128i y, Form f)
{
    __m128i bias = f.sign ? _mm_setzero_si128() : top_bits(f);
    return lanes_greater_signed(x ^ bias, y ^ bias, f);
}

/* The top bit of each lane, throughout that lane. */
INLINE __m128i spread_top_bits(__m128i x, Form f)
{
    return lanes_greater_signed(_mm_setzero_si128(), x, f);
}

INLINE __m128i lanes_negative(__m128i x, Form f)
{
    return f.sign ? spread_top_bits(x, f) : _mm_setzero_si128();
}

INLINE __m128i doublewords_greater(__m128i x, __m128i y, Form f)
{
    return lanes_greater(x, y, arranged(f, 3, 2));
}

INLINE __m128i lanes_max(__m128i x, __m128i y, Form f)
{
    switch (f.size) {
    case 0: return f.sign ? _mm_max_epi8(x, y) : _mm_max_epu8(x, y);
    case 1: return f.sign ? _mm_max_epi16(x, y) : _mm_max_epu16(x, y);
    case 2: return f.sign ? _mm_max_epi32(x, y) : _mm_max_epu32(x, y);
    default: return lanes_choose(doublewords_greater(x, y, f), x, y);
    }
}

INLINE __m128i lanes_min(__m128i x, __m128i y, Form f)
{
    switch (f.size) {
    case 0: return f.sign ? _mm_min_epi8(x, y) : _mm_min_epu8(x, y);
    case 1: return f.sign ? _mm_min_epi16(x, y) : _mm_min_epu16(x, y);
    case 2: return f.sign ? _mm_min_epi32(x, y) : _mm_min_epu32(x, y);
    default: return lanes_choose(doublewords_greater(x, y, f), y, x);
    }
}

/* Shifts by up to the width of a lane. */
INLINE __m128i lanes_shift_left(__m128i x, unsigned amount, Form f)
{
    switch (f.size) {
    case 0: return _mm_slli_epi16(x, (int)amount) & _mm_set1_epi8((char)(0xff << amount));
    case 1: return _mm_slli_epi16(x, (int)amount);
    case 2: return _mm_slli_epi32(x, (int)amount);
    default: return _mm_slli_epi64(x, (int)amount);
    }
}

INLINE __m128i lanes_shift_in_zeros(__m128i x, unsigned amount, Form f)
{
    switch (f.size) {
    case 0: return _mm_srli_epi16(x, (int)amount) & _mm_set1_epi8((char)(0xff >> amount));
    case 1: return _mm_srli_epi16(x, (int)amount);
    case 2: return _mm_srli_epi32(x, (int)amount);
    default: return _mm_srli_epi64(x, (int)amount);
    }
}

INLINE __m128i lanes_shift_right(__m128i x, unsigned amount, Form f)
{
    if (f.sign && (f.size == 1 || f.size == 2))
        return f.size == 1 ? _mm_srai_epi16(x, (int)amount) : _mm_srai_epi32(x, (int)amount);
    __m128i negative = lanes_negative(x, f);
    return lanes_shift_in_zeros(x ^ negative, amount, f) ^ negative;
}

/* Half of each lane, rounded up, with no sum that could overflow. */
INLINE __m128i lanes_halve_up(__m128i x, Form f)
{
    if (!f.sign && f.size < 2)
        return f.size ? _mm_avg_epu16(x, _mm_setzero_si128()) : _mm_avg_epu8(x, _mm_setzero_si128());
    return lanes_subtract(x, lanes_shift_right(x, 1, f), f);
}

/* The limit that a lane reaches by overflowing away from zero. */
INLINE __m128i lanes_limit(__m128i x, Form f)
{
    return each_lane(lane_max(f), f) ^ lanes_negative(x, f);
}

/* For bytes and halfwords. */
INLINE __m128i host_saturating_add(__m128i x, __m128i y, bool sub, Form f)
{
    if (sub && f.sign)
        return f.size ? _mm_subs_epi16(x, y) : _mm_subs_epi8(x, y);
    if (sub)
        return f.size ? _mm_subs_epu16(x, y) : _mm_subs_epu8(x, y);
    if (f.sign)
        return f.size ? _mm_adds_epi16(x, y) : _mm_adds_epi8(x, y);
    return f.size ? _mm_adds_epu16(x, y) : _mm_adds_epu8(x, y);
}

INLINE __m128i lanes_saturating_add(Cpu *cpu, __m128i x, __m128i y, bool sub, Form f)
{
    __m128i wrapped = lanes_add_or_subtract(x, y, sub, f), result;
    if (f.size < 2)
        result = host_saturating_add(x, y, sub, f);
    else if (f.sign)
        result = lanes_choose(spread_top_bits((x ^ wrapped) & (sub ? x ^ y : y ^ wrapped), f),
                              lanes_limit(x, f), wrapped);
    else
        result = sub ? wrapped & ~lanes_greater(y, x, f) : wrapped | lanes_greater(x, wrapped, f);
    note_saturated_lanes(cpu, result ^ wrapped, f);
    return result;
}

INLINE __m128i lanes_widen(__m128i x, Form f)
{
    switch (f.size) {
    case 0: return f.sign ? _mm_cvtepi8_epi16(x) : _mm_cvtepu8_epi16(x);
    case 1: return f.sign ? _mm_cvtepi16_epi32(x) : _mm_cvtepu16_epi32(x);
    default: return f.sign ? _mm_cvtepi32_epi64(x) : _mm_cvtepu32_epi64(x);
    }
}

INLINE __m128i read_widened(Cpu *cpu, unsigned slot, Form f)
{
    return lanes_widen(read_host_vec(cpu, slot, f), f);
}

/* The even or the odd lanes, each extended over its neighbour. */
INLINE __m128i lanes_widen_alternate(__m128i x, bool odd, Form f)
{
    if (!odd && !f.sign)
        return x & each_lane(lane_max(f), widened(f));
    return lanes_shift_right(odd ? x : lanes_shift_left(x, lane_bits(f), widened(f)), lane_bits(f),
                             widened(f));
}

/* The positions of the bytes of the even or the odd lanes. */
INLINE int64_t alternate_positions(bool odd, Form f)
{
    int64_t even = f.size == 0 ? 0x0e0c0a0806040200 : f.size == 1 ? 0x0d0c090805040100 : 0x0b0a090803020100;
    return even + (odd ? 0x0101010101010101 << f.size : 0);
}

/* The even or the odd lanes, in the lower half, and zeros above. */
INLINE __m128i lanes_alternate(__m128i x, bool odd, Form f)
{
    return _mm_shuffle_epi8(x, _mm_set_epi64x(-1, alternate_positions(odd, f)));
}

/* The even or the odd lanes of `x`, and then those of `y`. */
INLINE __m128i lanes_unzip(__m128i x, __m128i y, bool odd, Form f)
{
    if (f.size == 3)
        return odd ? _mm_unpackhi_epi64(x, y) : _mm_unpacklo_epi64(x, y);
    if (vec_bytes(f) == 8)
        return lanes_alternate(_mm_unpacklo_epi64(x, y), odd, f);
    if (f.size == 2)
        return (__m128i)(odd ? _mm_shuffle_ps((__m128)x, (__m128)y, _MM_SHUFFLE(3, 1, 3, 1))
                             : _mm_shuffle_ps((__m128)x, (__m128)y, _MM_SHUFFLE(2, 0, 2, 0)));
    __m128i evens_first = _mm_set_epi64x(alternate_positions(true, f), alternate_positions(false, f));
    x = _mm_shuffle_epi8(x, evens_first);
    y = _mm_shuffle_epi8(y, evens_first);
    return odd ? _mm_unpackhi_epi64(x, y) : _mm_unpacklo_epi64(x, y);
}

/* As write_narrowed() */
INLINE bool finish_narrowed(Cpu *cpu, unsigned slot, __m128i result, bool upper, Form f)
{
    uint8_t *bytes = vector_bytes(cpu, slot);
    if (upper || is_upper_half(slot, f))
        complete_quadword(bytes + 8 * upper, result);
    else if (f.aarch32)
        _mm_storel_epi64((void *)bytes, result);
    else
        _mm_storeu_si128((void *)bytes, only_lanes_of(result, f));
    return true;
}

/* The sum of each pair of lanes, in a lane as wide as both. */
INLINE __m128i lanes_add_pairs_long(__m128i x, Form f)
{
    if (f.size == 0)
        return f.sign ? _mm_maddubs_epi16(each_lane(1, f), x) : _mm_maddubs_epi16(x, each_lane(1, f));
    if (f.size == 1 && f.sign)
        return _mm_madd_epi16(x, each_lane(1, f));
    return lanes_add(lanes_widen_alternate(x, false, f), lanes_widen_alternate(x, true, f), widened(f));
}
