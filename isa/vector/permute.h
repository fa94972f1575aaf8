/* Operations that move lanes without changing them: copies, permutations and table look-ups. */
#pragma once

#include "isa/vector/integer_lanes.h"

typedef enum Permute { PERMUTE_SWAP, PERMUTE_TRANSPOSE, PERMUTE_UNZIP, PERMUTE_ZIP } Permute;

INLINE uint64_t read_copied_lane(Cpu *cpu, const Op *op, unsigned i, bool from_general, Form f)
{
    return from_general ? read_x(cpu, op->n, f) : (uint64_t)read_lane(cpu, op->n, i, f);
}

OPERATION void vector_duplicate(Cpu *cpu, const Op *op, Form f, bool from_general)
{
    write_vec(cpu, op->d, repeat_lane(read_copied_lane(cpu, op, op->index, from_general, f), f), f);
}

/* Accumulate lane `index`, from a general register or from lane `from_index`. */
OPERATION void vector_insert(Cpu *cpu, const Op *op, Form f, bool from_general)
{
    write_lane(cpu, op->d, op->index, read_copied_lane(cpu, op, op->from_index, from_general, f), f);
}

OPERATION void vector_lane_to_general(Cpu *cpu, const Op *op, Form f)
{
    write_reg(cpu, op->d, read_lane(cpu, op->n, op->index, f), f);
}

/* Where lane `i` of one part of the result is, among the lanes of the first source and then the second. */
INLINE unsigned permuted_from(unsigned i, Permute permute, unsigned part, Form f)
{
    switch (permute) {
    case PERMUTE_SWAP: return i + !part * f.lanes;
    case PERMUTE_TRANSPOSE: return (i & ~1u) + part + i % 2 * f.lanes;
    case PERMUTE_UNZIP: return 2 * i + part;
    default: return (i + part * f.lanes) / 2 + i % 2 * f.lanes;
    }
}

INLINE Vec permute_lanes(const Vec *x, const Vec *y, Permute permute, unsigned part, Form f)
{
    Vec result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        unsigned from = permuted_from(i, permute, part, f);
        set_lane(&result, i, from < f.lanes ? lane(x, from, f) : lane(y, from - f.lanes, f), f);
    }
    return result;
}

UNSPECIALISED void vector_permute(Cpu *cpu, const Op *op, Form f, Permute permute, unsigned part)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f);
    write_vec(cpu, op->d, permute_lanes(&x, &y, permute, part, f), f);
}

/* AArch32 makes both parts at once, in place. */
UNSPECIALISED void vector_permute_both(Cpu *cpu, const Op *op, Form f, Permute permute)
{
    Vec x = read_vec(cpu, op->d, f), y = read_vec(cpu, op->e, f);
    write_vec(cpu, op->e, permute_lanes(&x, &y, permute, 1, f), f);
    write_vec(cpu, op->d, permute_lanes(&x, &y, permute, 0, f), f);
}

/* The bytes of n from `position` on, followed by those of m. */
OPERATION void vector_extract(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0, from = op->position; i < vec_bytes(f); i++, from++)
        result.u8[i] = from < vec_bytes(f) ? x.u8[from] : y.u8[from - vec_bytes(f)];
    write_vec(cpu, op->d, result, f);
}

/* To reverse the lanes in each container is to invert some bits of each byte's position. */
UNSPECIALISED void vector_reverse_lanes(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->n, f), result = {0};
    for (unsigned i = 0; i < vec_bytes(f); i++)
        result.u8[i] = x.u8[i ^ op->position_xor];
    write_vec(cpu, op->d, result, f);
}

/* A table is made of D registers in AArch32, and of whole vectors in A64. */
INLINE Form table_form(Form f)
{
    return arranged(f, 0, f.aarch32 ? 8 : 16);
}

/* A list of registers wraps from V31 to V0. */
INLINE unsigned table_slot(const Op *op, unsigned i, Form f)
{
    return (op->n + i * vec_bytes(table_form(f)) / 4) % (32 * 4);
}

/* An index beyond the table gives zero or, if `keep`, leaves its byte as it was. */
UNSPECIALISED void vector_look_up(Cpu *cpu, const Op *op, Form f, unsigned registers, bool keep)
{
    Vec indices = read_vec(cpu, op->m, f), result = keep ? read_vec(cpu, op->d, f) : (Vec){0};
    unsigned width = vec_bytes(table_form(f));
    for (unsigned r = 0; r < registers; r++) {
        Vec part = read_vec(cpu, table_slot(op, r, f), table_form(f));
        for (unsigned i = 0; i < f.lanes; i++) {
            unsigned offset = indices.u8[i] - r * width;
            if (offset < width)
                result.u8[i] = part.u8[offset];
        }
    }
    write_vec(cpu, op->d, result, f);
}
