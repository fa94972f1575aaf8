/* Bit fields, shifts, counts, reversals and checksums on general registers, for both execution states. */
#pragma once

#include "isa/integer/operand.h"

/* n is rotated right by `rotation` as 64 bits and masked by imm; `insert` keeps the rest of d. This is every
 * unsigned extract, insert, extend and shift by a constant. */
OPERATION void move_bits(Cpu *cpu, const Op *op, Form f, bool insert)
{
    uint64_t field = rotate_operand(op, read_x(cpu, op->n, f), (Form){.sf = true}) & op->imm;
    if (insert)
        write_reg(cpu, op->d, field | (read_x(cpu, op->d, f) & ~op->imm), f);
    else
        write_x(cpu, op->d, field, f);
}

/* As 64 bits, n is shifted left by `amount` and arithmetically right by `right_amount`; with `raise_field`,
 * left by imm. */
OPERATION void move_signed_bits(Cpu *cpu, const Op *op, Form f, bool raise_field)
{
    uint64_t field = (int64_t)(read_x(cpu, op->n, f) << op->amount) >> op->right_amount;
    write_reg(cpu, op->d, raise_field ? field << op->imm : field, f);
}

/* MOVK and MOVT: imm replaces the halfword of d at bit `amount`. */
OPERATION void insert_halfword(Cpu *cpu, const Op *op, Form f)
{
    uint64_t kept = read_x(cpu, op->d, f) & ~(UINT64_C(0xffff) << op->amount);
    write_reg(cpu, op->d, kept | (uint64_t)op->imm << op->amount, f);
}

/* EXTR: n:m shifted right by `amount`. */
OPERATION void extract(Cpu *cpu, const Op *op, Form f)
{
    uint64_t high = read_reg(cpu, op->n, f) << 1 << (reg_bits(f) - 1 - op->amount);
    write_reg(cpu, op->d, high | read_reg(cpu, op->m, f) >> op->amount, f);
}

/* A64's shifts by a register, modulo the width. */
OPERATION void shift_modulo(Cpu *cpu, const Op *op, Form f, Shift shift)
{
    unsigned amount = read_reg(cpu, op->m, f) % reg_bits(f);
    write_reg(cpu, op->d, shift_value(read_reg(cpu, op->n, f), shift, amount, f).value, f);
}

/* CLZ, or with f.sign, CLS. */
OPERATION void count_leading(Cpu *cpu, const Op *op, Form f)
{
    uint64_t value = read_reg(cpu, op->n, f);
    if (f.sign)
        value = to_reg_width(value ^ value << 1, f) | 1;
    write_reg(cpu, op->d, (int)reg_bits(f) - 1 - highest_bit(value), f);
}

INLINE uint64_t swap_fields(uint64_t value, uint64_t low_fields, unsigned width)
{
    return (value & low_fields) << width | (value >> width & low_fields);
}

/* Reverses the bytes within each container of 1 << f.size, and with `bits_too` the bits of each byte. */
OPERATION void reverse_bytes(Cpu *cpu, const Op *op, Form f, bool bits_too)
{
    uint64_t value = read_reg(cpu, op->n, f);
    if (f.size == 1)
        value = swap_fields(value, 0x00ff00ff00ff00ff, 8);
    else
        value = rotate_right(__builtin_bswap64(value), f.size == 2 ? 32 : 0, (Form){.sf = true});
    if (bits_too) {
        value = swap_fields(value, 0x0f0f0f0f0f0f0f0f, 4);
        value = swap_fields(value, 0x3333333333333333, 2);
        value = swap_fields(value, 0x5555555555555555, 1);
    }
    write_reg(cpu, op->d, value, f);
}

/* Four steps of the bit-serial CRC at once: each low bit contributes the polynomial, already advanced. */
INLINE uint32_t crc_advance_nibble(uint32_t crc, uint32_t polynomial)
{
    uint32_t result = crc >> 4, term = polynomial;
#pragma GCC unroll 4
    for (int i = 3; i >= 0; i--) {
        result ^= term & -(crc >> i & 1);
        term = term >> 1 ^ (polynomial & -(term & 1));
    }
    return result;
}

/* Adds 1 << f.size bytes of m to the checksum in n. */
OPERATION void checksum(Cpu *cpu, const Op *op, Form f, bool castagnoli)
{
    uint32_t crc = (uint32_t)read_x(cpu, op->n, f);
    uint64_t data = read_x(cpu, op->m, f);
    for (unsigned i = 0; i < 2u << f.size; i++, data >>= 4)
        crc = crc_advance_nibble(crc ^ (data & 15), castagnoli ? 0x82f63b78 : 0xedb88320);
    write_x(cpu, op->d, crc, f);
}
