/* The operands and the environment of floating-point host SIMD paths. */
#pragma once

#include "fp/host/host.h"
#include "isa/vector/fp_lanes.h"
#include "isa/vector/x86/lanes_avx2.h"

typedef struct FpHostOperands {
    __m128i x, y;
} FpHostOperands;

/* The even lanes, and the odd ones, of `low` followed by `high`. */
INLINE FpHostOperands split_neighbours(__m128i low, __m128i high, Form f)
{
    if (f.size == FP_DOUBLE)
        return (FpHostOperands){_mm_unpacklo_epi64(low, high), _mm_unpackhi_epi64(low, high)};
    if (f.size == FP_HALF) {
        const __m128i apart = _mm_setr_epi8(0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15);
        low = _mm_shuffle_epi8(low, apart);
        high = _mm_shuffle_epi8(high, apart);
    }
    if (vec_bytes(f) < 16) {
        __m128i both = _mm_unpacklo_epi32(low, high);
        return (FpHostOperands){both, _mm_unpackhi_epi64(both, both)};
    }
    return (FpHostOperands){(__m128i)_mm_shuffle_ps((__m128)low, (__m128)high, _MM_SHUFFLE(2, 0, 2, 0)),
                            (__m128i)_mm_shuffle_ps((__m128)low, (__m128)high, _MM_SHUFFLE(3, 1, 3, 1))};
}

INLINE FpHostOperands read_host_operands(Cpu *cpu, const Op *op, FpPairing pairing, Form f)
{
    __m128i n = read_host_vec(cpu, op->n, f);
    switch (pairing) {
    case FP_LANEWISE: return (FpHostOperands){n, read_host_vec(cpu, op->m, f)};
    case FP_BY_ELEMENT: return (FpHostOperands){n, broadcast_host_lane(cpu, op->m, op->index, f)};
    case FP_PAIRWISE: return split_neighbours(n, read_host_vec(cpu, op->m, f), f);
    case FP_AGAINST_ZERO: return (FpHostOperands){n, _mm_setzero_si128()};
    default: return (FpHostOperands){_mm_setzero_si128(), n};
    }
}

/* The standard FPSCR value always rounds to nearest and flushes, so a kernel need not test for either. */
INLINE FpEnv *host_fp_env(Cpu *cpu, Form f)
{
    FpEnv *env = fp_env(cpu, 0, f);
    if (f.neon &&
        (env->rounding != FP_TO_NEAREST || !env->flush || fp_host_modes_are_usual(env, FP_HOST_CHECK_TERMS) ||
         fp_host_modes_are_usual(env, FP_HOST_CHECK_FACTORS)))
        __builtin_unreachable();
    return env;
}

/* Whether to try fp/host/word.h first, which is quicker for halves in S registers. */
INLINE bool computes_in_words(Form f)
{
    return FP_HOST_SHORTCUTS && f.aarch32 && f.size == FP_HALF && f.lanes == 1;
}

INLINE uint32_t read_host_word(Cpu *cpu, unsigned slot, Form f)
{
    return read_lane(cpu, slot, 0, arranged(f, 2, 1));
}

INLINE bool deliver_host_word(Cpu *cpu, const Op *op, uint32_t word, Form f)
{
    write_lane(cpu, op->d, 0, word, arranged(f, 2, 1));
    return true;
}

/* Ends a host SIMD path: writes d if the kernel succeeded. */
INLINE bool deliver_host_result(Cpu *cpu, const Op *op, bool computed, const __m128i *result, Form f)
{
    if (LIKELY(computed))
        write_host_vec(cpu, op->d, *result, f);
    return computed;
}
