/* Floating-point instructions that only move bits: they raise nothing, and treat NaNs like numbers. */
#pragma once

#include "isa/memory.h"
#include "isa/vector/fp_lanes.h"

typedef enum FpSignChange { FP_KEEP_SIGN, FP_CLEAR_SIGN, FP_FLIP_SIGN } FpSignChange;

OPERATION void fp_move(Cpu *cpu, const Op *op, Form f, FpSignChange change)
{
    typedef uint64_t Whole __attribute__((vector_size(16)));
    uint64_t each_lane = ones(8 * vec_bytes(f)) / ones(lane_bits(f)), low = each_lane * fp_zero(f.size, true);
    Vec value = f.lanes == 1 ? (Vec){.u64 = {read_lane(cpu, op->n, 0, f)}} : read_vec(cpu, op->n, f);
    Whole whole = {value.u64[0], value.u64[1]}, signs = {low, vec_bytes(f) > 8 ? low : 0};
    if (change == FP_CLEAR_SIGN)
        whole &= ~signs;
    else if (change == FP_FLIP_SIGN)
        whole ^= signs;
    write_vec(cpu, op->d, (Vec){.u64 = {whole[0], whole[1]}}, f);
}

OPERATION void fp_move_immediate(Cpu *cpu, const Op *op, Form f)
{
    write_scalar(cpu, op->d, op->imm, f);
}

OPERATION void fp_move_to_general(Cpu *cpu, const Op *op, Form f, bool top)
{
    write_x(cpu, op->d, read_lane(cpu, op->n, top, f), f);
}

OPERATION void fp_move_from_general(Cpu *cpu, const Op *op, Form f, bool top)
{
    if (top)
        write_lane(cpu, op->d, 1, read_x(cpu, op->n, f), f);
    else
        write_scalar(cpu, op->d, read_x(cpu, op->n, f), f);
}

/* These two move a D register, or any two consecutive S registers. */
OPERATION void fp_move_to_general_pair(Cpu *cpu, const Op *op, Form f)
{
    write_x(cpu, op->d, read_lane(cpu, op->n, 0, f), f);
    write_x(cpu, op->e, read_lane(cpu, op->n, 1, f), f);
}

OPERATION void fp_move_from_general_pair(Cpu *cpu, const Op *op, Form f)
{
    write_vec(cpu, op->d, (Vec){.u64 = {read_reg(cpu, op->n, f) | read_reg(cpu, op->m, f) << 32}}, f);
}

/* VMOVX */
OPERATION void fp_extract_top_half(Cpu *cpu, const Op *op, Form f)
{
    write_scalar(cpu, op->d, read_lane(cpu, op->n, 1, f), f);
}

/* VINS */
OPERATION void fp_insert_top_half(Cpu *cpu, const Op *op, Form f)
{
    Vec both = {.u16 = {read_lane(cpu, op->d, 0, f), read_lane(cpu, op->n, 0, f)}};
    write_vec(cpu, op->d, both, arranged(f, 1, 2));
}

/* The rest are AArch32's loads and stores. They start at n + imm, and move a D register as two words, so it
 * need only be aligned to one. */
INLINE uint64_t fp_transfer_address(Cpu *cpu, const Op *op, AccessKind kind, Form f)
{
    uint64_t address = read_x(cpu, op->n, f) + op->imm;
    require_alignment(cpu, op, address, 1u << f.size, kind, f);
    return address;
}

OPERATION void fp_load(Cpu *cpu, const Op *op, Form f)
{
    uint64_t value = 0;
    load_bytes(cpu, op, fp_transfer_address(cpu, op, ACCESS_READ, f), &value, vec_bytes(f), f.size, f);
    write_vec(cpu, op->d, (Vec){.u64 = {value}}, f);
}

OPERATION void fp_store(Cpu *cpu, const Op *op, Form f)
{
    Vec value = read_vec(cpu, op->a, f);
    store_bytes(cpu, op, fp_transfer_address(cpu, op, ACCESS_WRITE, f), &value, vec_bytes(f), f.size, f);
}

enum { MAX_FP_TRANSFER_BYTES = 128 };

/* The base ends op->writeback_words above where the transfer started. */
INLINE void update_fp_base(Cpu *cpu, const Op *op, uint64_t address, Form f)
{
    write_base(cpu, op->n, address + 4 * op->writeback_words, f);
}

/* These two move op->register_count registers, each arranged as f. Compilers step through arrays with
 * `only_one`. */
OPERATION void fp_load_multiple(Cpu *cpu, const Op *op, Form f, bool writeback, bool only_one)
{
    uint64_t address = fp_transfer_address(cpu, op, ACCESS_READ, f);
    unsigned count = only_one ? 1 : op->register_count, width = vec_bytes(f);
    uint8_t buffer[MAX_FP_TRANSFER_BYTES];
    const uint8_t *bytes =
        f.slow_path ? buffer : host_memory(cpu, op, address, count * width, 2, ACCESS_READ, f);
    if (f.slow_path)
        load_bytes(cpu, op, address, buffer, count * width, 2, f);
    for (unsigned i = 0, slot = op->d; i < count; i++, slot += f.lanes) {
        uint64_t value = 0;
        memcpy(&value, bytes + i * width, f.lanes == 2 ? 8 : 4);
        write_vec(cpu, slot, (Vec){.u64 = {value}}, f);
    }
    if (writeback)
        update_fp_base(cpu, op, address, f);
}

OPERATION void fp_store_multiple(Cpu *cpu, const Op *op, Form f, bool writeback, bool only_one)
{
    uint64_t address = fp_transfer_address(cpu, op, ACCESS_WRITE, f);
    unsigned count = only_one ? 1 : op->register_count, width = vec_bytes(f);
    uint8_t buffer[MAX_FP_TRANSFER_BYTES];
    uint8_t *bytes = f.slow_path ? buffer : host_memory(cpu, op, address, count * width, 2, ACCESS_WRITE, f);
    for (unsigned i = 0, slot = op->a; i < count; i++, slot += f.lanes) {
        Vec value = read_vec(cpu, slot, f);
        memcpy(bytes + i * width, &value, f.lanes == 2 ? 8 : 4);
    }
    if (f.slow_path)
        store_bytes(cpu, op, address, buffer, count * width, 2, f);
    if (writeback)
        update_fp_base(cpu, op, address, f);
}
