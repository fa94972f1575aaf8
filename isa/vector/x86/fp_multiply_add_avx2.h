/* The host SIMD paths of fp_multiply_add.h. */
#pragma once

#include "isa/vector/x86/fp_lanes_avx2.h"

INLINE bool accumulate_host_products(Cpu *cpu, const Op *op, FpHostOperands in, unsigned mac_flags, Form f)
{
    __m128i addend = read_host_vec(cpu, op->a, f), result;
    bool computed =
        fp_host_mul_add(f.size, f.lanes, addend, in.x, in.y, mac_flags, &result, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &result, f);
}

/* The usual case of a fused operation on eight halves. Where nothing else needs the narrow values, the host
 * converts them straight from and to memory, which takes a quarter off the wait for an accumulator. */
INLINE bool fuse_halves_in_place(Cpu *cpu, const Op *op, bool subtract, FpPairing pairing, Form f)
{
    if (UNLIKELY(!fp_host_modes_are_usual(host_fp_env(cpu, f), FP_HOST_FZ16)))
        return false;
    __m128i element = pairing == FP_BY_ELEMENT ? broadcast_host_lane(cpu, op->m, op->index, f) : (__m128i){0};
    __m128i *d = (void *)vector_bytes(cpu, op->d), *a = (void *)vector_bytes(cpu, op->a),
            *n = (void *)vector_bytes(cpu, op->n), *m = (void *)vector_bytes(cpu, op->m);
    __m256 sum;
    return fp_host_fuse_halves(8, *a, *n, pairing == FP_BY_ELEMENT ? element : *m, subtract, &sum, d);
}

HOST_SIMD bool fp_multiply_add_avx2(Cpu *cpu, const Op *op, Form f, unsigned mac_flags, FpPairing pairing)
{
    uint32_t word;
    if (computes_in_words(f) &&
        LIKELY(fp_host_word_mul_add(read_host_word(cpu, op->a, f), read_host_word(cpu, op->n, f),
                                    read_host_word(cpu, op->m, f), mac_flags, &word, host_fp_env(cpu, f))))
        return deliver_host_word(cpu, op, word, f);
    if (FP_HOST_SHORTCUTS && f.size == FP_HALF && f.lanes == 8 && !(mac_flags & ~FP_MAC_NEGATE_PRODUCT) &&
        LIKELY(fuse_halves_in_place(cpu, op, mac_flags, pairing, f)))
        return true;
    return accumulate_host_products(cpu, op, read_host_operands(cpu, op, pairing, f), mac_flags, f);
}

HOST_SIMD bool fp_multiply_add_long_avx2(Cpu *cpu, const Op *op, Form f, bool subtract, FpPairing pairing)
{
    FpHostOperands in = read_host_operands(cpu, op, pairing, arranged(f, FP_HALF, f.lanes));
    __m128i addend = read_host_vec(cpu, op->a, f), x = fp_host_negate_if(FP_HALF, in.x, subtract), result;
    bool computed = fp_host_mul_add_widening(f.lanes, addend, x, in.y, &result, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &result, f);
}

HOST_SIMD bool bfloat_multiply_add_long_avx2(Cpu *cpu, const Op *op, Form f, bool top, FpPairing pairing)
{
    FpHostOperands in = read_host_operands(cpu, op, pairing, arranged(f, 1, 8));
    in = (FpHostOperands){fp_host_widen_bfloats(in.x, top), fp_host_widen_bfloats(in.y, top)};
    return accumulate_host_products(cpu, op, in, 0, f);
}

HOST_SIMD bool bfloat_dot_product_avx2(Cpu *cpu, const Op *op, Form f, FpPairing pairing)
{
    FpHostOperands in = read_host_operands(cpu, op, pairing, f);
    __m128i result;
    bool computed = fp_host_bfloat_dot_add(f.lanes, read_host_vec(cpu, op->a, f), in.x, in.y, &result);
    return deliver_host_result(cpu, op, computed, &result, f);
}

HOST_SIMD bool bfloat_matrix_multiply_avx2(Cpu *cpu, const Op *op, Form f)
{
    FpHostOperands in = read_host_operands(cpu, op, FP_LANEWISE, f);
    __m128i sum = read_host_vec(cpu, op->a, f);
    bool computed = fp_host_bfloat_dot_add(4, sum, _mm_shuffle_epi32(in.x, _MM_SHUFFLE(2, 2, 0, 0)),
                                           _mm_shuffle_epi32(in.y, _MM_SHUFFLE(2, 0, 2, 0)), &sum) &&
                    fp_host_bfloat_dot_add(4, sum, _mm_shuffle_epi32(in.x, _MM_SHUFFLE(3, 3, 1, 1)),
                                           _mm_shuffle_epi32(in.y, _MM_SHUFFLE(3, 1, 3, 1)), &sum);
    return deliver_host_result(cpu, op, computed, &sum, f);
}

/* A shuffle for the bytes of complex numbers: each lane's number becomes (number & kept) ^ flipped. */
INLINE __m128i pick_host_parts(__m128i x, int kept, unsigned flipped, Form f)
{
    const __m128i bytes = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m128i mask = _mm_set1_epi8((char)(kept * (1 << f.size) | (int)ones(f.size)));
    return _mm_shuffle_epi8(x, (bytes & mask) ^ _mm_set1_epi8((char)(flipped << f.size)));
}

INLINE __m128i read_host_rotated(Cpu *cpu, const Op *op, FpPairing pairing, Form f)
{
    __m128i m = pairing == FP_BY_ELEMENT
                    ? broadcast_host_lane(cpu, op->m, op->index, arranged(f, f.size + 1, 1))
                    : read_host_vec(cpu, op->m, f);
    uint64_t real = fp_zero(f.size, bit(op->quarter_turns + 1, 1)),
             imaginary = fp_zero(f.size, bit(op->quarter_turns, 1));
    __m128i signs = f.size == FP_HALF     ? _mm_set1_epi32(real | imaginary << 16)
                    : f.size == FP_SINGLE ? _mm_set1_epi64x(real | imaginary << 32)
                                          : _mm_set_epi64x(imaginary, real);
    return pick_host_parts(m, ~0, op->quarter_turns & 1, f) ^ signs;
}

HOST_SIMD bool fp_complex_multiply_add_avx2(Cpu *cpu, const Op *op, Form f, FpPairing pairing)
{
    __m128i scale = pick_host_parts(read_host_vec(cpu, op->n, f), ~1, op->quarter_turns & 1, f);
    return accumulate_host_products(cpu, op, (FpHostOperands){scale, read_host_rotated(cpu, op, pairing, f)},
                                    0, f);
}

HOST_SIMD bool fp_complex_add_avx2(Cpu *cpu, const Op *op, Form f)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_rotated(cpu, op, FP_LANEWISE, f), result;
    bool computed =
        fp_host_arithmetic(FP_HOST_ADD, f.size, f.lanes, x, y, false, &result, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &result, f);
}
