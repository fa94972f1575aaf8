/* The steps of SHA-1 and SHA-256 (FIPS 180-4), each for four rounds or four words of the schedule. */
#pragma once

#include "isa/vector/lanes.h"

typedef enum ShaMix { SHA_CHOOSE, SHA_PARITY, SHA_MAJORITY } ShaMix;

INLINE uint32_t sha_mix(uint32_t x, uint32_t y, uint32_t z, ShaMix mix)
{
    return mix == SHA_CHOOSE ? ((y ^ z) & x) ^ z : mix == SHA_PARITY ? x ^ y ^ z : (x & y) | ((x | y) & z);
}

INLINE uint32_t sha_ror(uint32_t x, unsigned amount)
{
    return x >> amount | x << (32 - amount);
}

INLINE uint32_t sha_rol(uint32_t x, unsigned amount)
{
    return sha_ror(x, 32 - amount);
}

/* The words of `x` one lane up, with `first` below them. */
INLINE Vec sha_push(uint32_t first, Vec x)
{
    return (Vec){.u32 = {first, x.u32[0], x.u32[1], x.u32[2]}};
}

OPERATION void sha1_hash(Cpu *cpu, const Op *op, Form f, ShaMix mix)
{
    Vec x = read_vec(cpu, op->d, f), words = read_vec(cpu, op->m, f);
    uint32_t e = read_lane(cpu, op->n, 0, f);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
        uint32_t sum = e + sha_rol(x.u32[0], 5) + sha_mix(x.u32[1], x.u32[2], x.u32[3], mix) + words.u32[i];
        e = x.u32[3];
        x.u32[1] = sha_rol(x.u32[1], 30);
        x = sha_push(sum, x);
    }
    write_vec(cpu, op->d, x, f);
}

OPERATION void sha1_rotate(Cpu *cpu, const Op *op, Form f)
{
    write_vec(cpu, op->d, (Vec){.u32 = {sha_rol(read_lane(cpu, op->n, 0, f), 30)}}, f);
}

OPERATION void sha1_schedule_0(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->d, f), y = read_vec(cpu, op->n, f), z = read_vec(cpu, op->m, f);
    write_vec(cpu, op->d, (Vec){.u64 = {x.u64[1] ^ x.u64[0] ^ z.u64[0], y.u64[0] ^ x.u64[1] ^ z.u64[1]}}, f);
}

OPERATION void sha1_schedule_1(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->d, f), y = read_vec(cpu, op->n, f);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++)
        x.u32[i] = sha_rol(x.u32[i] ^ (i < 3 ? y.u32[i + 1] : x.u32[0]), 1);
    write_vec(cpu, op->d, x, f);
}

/* The state is in d and n. The result is its first half, a to d, unless d holds the second. */
OPERATION void sha256_hash(Cpu *cpu, const Op *op, Form f, bool second)
{
    Vec x = read_vec(cpu, second ? op->n : op->d, f), y = read_vec(cpu, second ? op->d : op->n, f);
    Vec words = read_vec(cpu, op->m, f);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
        uint32_t a = x.u32[0], e = y.u32[0];
        uint32_t t1 = y.u32[3] + (sha_ror(e, 6) ^ sha_ror(e, 11) ^ sha_ror(e, 25)) +
                      sha_mix(e, y.u32[1], y.u32[2], SHA_CHOOSE) + words.u32[i];
        uint32_t t2 =
            (sha_ror(a, 2) ^ sha_ror(a, 13) ^ sha_ror(a, 22)) + sha_mix(a, x.u32[1], x.u32[2], SHA_MAJORITY);
        y = sha_push(x.u32[3] + t1, y);
        x = sha_push(t1 + t2, x);
    }
    write_vec(cpu, op->d, second ? y : x, f);
}

OPERATION void sha256_schedule_0(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->d, f), y = read_vec(cpu, op->n, f);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
        uint32_t next = i < 3 ? x.u32[i + 1] : y.u32[0];
        x.u32[i] += sha_ror(next, 7) ^ sha_ror(next, 18) ^ next >> 3;
    }
    write_vec(cpu, op->d, x, f);
}

OPERATION void sha256_schedule_1(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->d, f), y = read_vec(cpu, op->n, f), z = read_vec(cpu, op->m, f);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
        uint32_t two_back = i < 2 ? z.u32[i + 2] : x.u32[i - 2], seven_back = i < 3 ? y.u32[i + 1] : z.u32[0];
        x.u32[i] += (sha_ror(two_back, 17) ^ sha_ror(two_back, 19) ^ two_back >> 10) + seven_back;
    }
    write_vec(cpu, op->d, x, f);
}
