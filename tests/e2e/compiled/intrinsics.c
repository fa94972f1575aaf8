/* Advanced SIMD intrinsics that A64 and AArch32 share, on random bits: NaNs and saturation come up too. */
#include <arm_neon.h>

#include "digest.h"

enum { TRIALS = 24 };

static union {
    uint64_t words[2];
    int8x16_t s8;
    uint8x16_t u8;
    int16x8_t s16;
    uint16x8_t u16;
    int32x4_t s32;
    uint32x4_t u32;
    int64x2_t s64;
    uint64x2_t u64;
    poly8x16_t p8;
    float16x8_t f16;
    float32x4_t f32;
    uint8x8_t half_u8;
    poly8x8_t half_p8;
    int16x4_t half_s16;
    int32x2_t half_s32;
    float16x4_t half_f16;
    float32x2_t half_f32;
    uint8x8x2_t table;
} a, b, c;

static NOINLINE void refill(void)
{
    for (int i = 0; i < 2; i++) {
        a.words[i] = random_bits();
        b.words[i] = random_bits();
        c.words[i] = random_integer();
    }
}

#define TRY(call)                                  \
    for (int trial = 0; trial < TRIALS; trial++) { \
        refill();                                  \
        ABSORB(call);                              \
    }                                              \
    report(#call)

static void integers(void)
{
    TRY(vqaddq_s8(a.s8, b.s8));
    TRY(vqsubq_u64(a.u64, b.u64));
    TRY(vrhaddq_u16(a.u16, b.u16));
    TRY(vhsubq_s32(a.s32, b.s32));
    TRY(vabaq_u8(a.u8, b.u8, c.u8));
    TRY(vabdl_s16(a.half_s16, b.half_s16));
    TRY(vpadalq_s16(a.s32, b.s16));
    TRY(vraddhn_s32(a.s32, b.s32));
    TRY(vmlal_lane_s16(a.s32, b.half_s16, c.half_s16, 2));
    TRY(vqdmlsl_s32(a.s64, b.half_s32, c.half_s32));
    TRY(vqrdmulhq_s16(a.s16, b.s16));
    TRY(vqrdmlahq_s32(a.s32, b.s32, c.s32));
    TRY(vdotq_s32(a.s32, b.s8, c.s8));
    TRY(vdotq_lane_u32(a.u32, b.u8, c.half_u8, 1));
    TRY(vmulq_p8(a.p8, b.p8));
    TRY(vmull_p8(a.half_p8, b.half_p8));
    TRY(vqabsq_s8(a.s8));
    TRY(vclsq_s16(c.s16));
    TRY(vcntq_u8(a.u8));
    TRY(vtstq_u8(a.u8, c.u8));
    TRY(vrecpeq_u32(a.u32));
}

static void shifts_and_permutations(void)
{
    TRY(vqrshlq_s16(a.s16, vshrq_n_s16(b.s16, 10)));
    TRY(vrshlq_u64(a.u64, b.s64));
    TRY(vqshluq_n_s32(c.s32, 7));
    TRY(vrsraq_n_s64(a.s64, b.s64, 64));
    TRY(vsliq_n_u8(a.u8, b.u8, 3));
    TRY(vsriq_n_u32(a.u32, b.u32, 11));
    TRY(vqrshrun_n_s16(a.s16, 6));
    TRY(vqmovn_s64(c.s64));
    TRY(vshll_n_u8(a.half_u8, 8));
    TRY(vbslq_u8(a.u8, b.u8, c.u8));
    TRY(vextq_u8(a.u8, b.u8, 5));
    TRY(vrev64q_u16(a.u16));
    TRY(vzipq_u8(a.u8, b.u8));
    TRY(vuzpq_u16(a.u16, b.u16));
    TRY(vtrnq_u32(a.u32, b.u32));
    TRY(vtbx2_u8(a.half_u8, b.table, vshr_n_u8(c.half_u8, 3)));
}

static void floats(void)
{
    TRY(vfmaq_f16(a.f16, b.f16, c.f16));
    TRY(vfmsq_f32(a.f32, b.f32, c.f32));
    TRY(vmulq_lane_f16(a.f16, b.half_f16, 3));
    TRY(vabdq_f16(a.f16, b.f16));
    TRY(vpadd_f16(a.half_f16, b.half_f16));
    TRY(vpmax_f32(a.half_f32, c.half_f32));
    TRY(vminq_f16(a.f16, c.f16));
    TRY(vmaxnmq_f32(a.f32, c.f32));
    TRY(vcageq_f16(a.f16, b.f16));
    TRY(vcltq_f32(a.f32, c.f32));
    TRY(vrecpsq_f32(a.f32, vrecpeq_f32(a.f32)));
    TRY(vrsqrtsq_f16(a.f16, vrsqrteq_f16(b.f16)));
    TRY(vrndnq_f16(a.f16));
    TRY(vcvtaq_s16_f16(a.f16));
    TRY(vcvtq_n_u32_f32(a.f32, 9));
    TRY(vcvtq_f16_u16(a.u16));
    TRY(vcvt_f32_f16(a.half_f16));
    TRY(vcvt_f16_f32(a.f32));
}

int main(void)
{
    integers();
    shifts_and_permutations();
    floats();
    return 0;
}
