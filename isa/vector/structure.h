/* LD1 to LD4, ST1 to ST4, and their AArch32 counterparts.
 *
 * The list is `count` registers from d, `stride` words apart, wrapping past the last. The base n must be a
 * multiple of `alignment`, and e receives it plus m plus imm: without writeback, e is REG_DISCARD. */
#pragma once

#include "isa/memory.h"
#include "isa/vector/integer_lanes.h"

enum { MAX_STRUCTURE_MEMBERS = 4 };

INLINE unsigned list_slot(const Op *op, unsigned member, unsigned stride)
{
    return member ? (op->d + member * stride) % COUNT(((Registers *)0)->vector_words) : op->d;
}

INLINE uint64_t structure_address(Cpu *cpu, const Op *op, bool is_load, Form f)
{
    uint64_t address = read_x(cpu, op->n, f);
    if (f.aarch32)
        require_alignment(cpu, op, address, op->alignment, is_load ? ACCESS_READ : ACCESS_WRITE, f);
    return address;
}

INLINE void advance_structure_base(Cpu *cpu, const Op *op, uint64_t address, Form f)
{
    write_base(cpu, op->e, address + read_x(cpu, op->m, f) + op->imm, f);
}

INLINE uint64_t structure_element(const uint8_t *elements, unsigned member, Form f)
{
    uint64_t element = 0;
    memcpy(&element, elements + (member << f.size), 1u << (f.size & 3));
    return element;
}

/* Which element of memory goes with a lane of a member of the list. */
INLINE unsigned element_position(unsigned member, unsigned lane, unsigned count, bool interleaved, Form f)
{
    return interleaved ? lane * count + member : member * f.lanes + lane;
}

/* Copies between the registers' lanes and their places in `memory`. */
INLINE void arrange_structures(Vec *members, uint8_t *memory, bool is_load, unsigned count, bool interleaved,
                               Form f)
{
    unsigned width = interleaved ? 1u << f.size : vec_bytes(f);
    for (unsigned i = 0; i < f.lanes; i += width >> f.size) {
#pragma GCC unroll 4
        for (unsigned member = 0; member < count; member++) {
            uint8_t *in_register = members[member].u8 + (i << f.size);
            uint8_t *in_memory = memory + (element_position(member, i, count, interleaved, f) << f.size);
            memcpy(is_load ? in_register : in_memory, is_load ? in_memory : in_register, width);
        }
    }
}

/* Whole registers. With `interleaved`, consecutive elements of memory belong to consecutive registers. */
OPERATION void transfer_structures(Cpu *cpu, const Op *op, Form f, bool is_load, unsigned count,
                                   unsigned stride, bool interleaved)
{
    uint64_t address = structure_address(cpu, op, is_load, f);
    unsigned bytes = count * vec_bytes(f);
    Vec members[MAX_STRUCTURE_MEMBERS];
    uint8_t buffer[sizeof members];
    uint8_t *memory =
        f.slow_path ? buffer
                    : host_memory(cpu, op, address, bytes, f.size, is_load ? ACCESS_READ : ACCESS_WRITE, f);
#pragma GCC unroll 4
    for (unsigned member = 0; member < count; member++)
        members[member] = is_load ? (Vec){0} : read_vec(cpu, list_slot(op, member, stride), f);
    if (f.slow_path && is_load)
        load_bytes(cpu, op, address, buffer, bytes, f.size, f);
    arrange_structures(members, memory, is_load, count, interleaved, f);
    if (f.slow_path && !is_load)
        store_bytes(cpu, op, address, buffer, bytes, f.size, f);
#pragma GCC unroll 4
    for (unsigned member = 0; member < count; member++) {
        unsigned slot = list_slot(op, member, stride);
        if (is_load)
            write_vec(cpu, slot, members[member], f);
        for (unsigned i = 0; f.slow_path && i < f.lanes; i++)
            note_lane_access(cpu, element_position(member, i, count, interleaved, f), slot, i, f);
    }
    advance_structure_base(cpu, op, address, f);
}

/* One structure, to or from lane `index` of each register. */
OPERATION void transfer_lane(Cpu *cpu, const Op *op, Form f, bool is_load, unsigned count, unsigned stride)
{
    uint64_t address = structure_address(cpu, op, is_load, f);
    uint8_t elements[MAX_STRUCTURE_MEMBERS * sizeof(uint64_t)];
    if (is_load)
        load_bytes(cpu, op, address, elements, count << f.size, f.size, f);
#pragma GCC unroll 4
    for (unsigned member = 0; member < count; member++) {
        unsigned slot = list_slot(op, member, stride);
        if (is_load)
            write_lane(cpu, slot, op->index, structure_element(elements, member, f), f);
        else
            memcpy(elements + (member << f.size), &(int64_t){read_lane(cpu, slot, op->index, f)},
                   1u << (f.size & 3));
    }
    if (!is_load)
        store_bytes(cpu, op, address, elements, count << f.size, f.size, f);
    for (unsigned member = 0; f.slow_path && member < count; member++)
        note_lane_access(cpu, member, list_slot(op, member, stride), op->index, f);
    advance_structure_base(cpu, op, address, f);
}

/* One structure, to every lane of each register. */
OPERATION void load_replicated(Cpu *cpu, const Op *op, Form f, unsigned count, unsigned stride)
{
    uint64_t address = structure_address(cpu, op, true, f);
    uint8_t elements[MAX_STRUCTURE_MEMBERS * sizeof(uint64_t)];
    load_bytes(cpu, op, address, elements, count << f.size, f.size, f);
    for (unsigned member = 0; member < count; member++) {
        unsigned slot = list_slot(op, member, stride);
        write_vec(cpu, slot, repeat_lane(structure_element(elements, member, f), f), f);
        note_lane_access(cpu, member, slot, 0, f);
    }
    advance_structure_base(cpu, op, address, f);
}
