/* SHOW runs an A64 structure load or store with x0 pointing 16 bytes into a buffer and -5 in x1. It then
 * prints how far x0 moved, and the registers and memory that changed. */
#pragma once

#include <stdio.h>

enum { ROW_BYTES = 16, REGISTERS = 5, MEMORY_ROWS = 6, FIRST_REGISTER_BYTE = 0xa0 };

/* The bytes of each count upward. */
static _Alignas(16) unsigned char registers[REGISTERS * ROW_BYTES], memory[MEMORY_ROWS * ROW_BYTES];

/* Returns the base address. */
static unsigned char *fill(void)
{
    for (unsigned i = 0; i < sizeof registers; i++)
        registers[i] = FIRST_REGISTER_BYTE + i;
    for (unsigned i = 0; i < sizeof memory; i++)
        memory[i] = i;
    return memory + ROW_BYTES;
}

/* Prints a row, lowest byte first, unless it still counts up from `first`. */
static void show_row(const char *name, const unsigned char *row, int first)
{
    int same = 0;
    while (same < ROW_BYTES && row[same] == first + same)
        same++;
    if (same == ROW_BYTES)
        return;
    printf("  %-6s ", name);
    for (int i = 0; i < ROW_BYTES; i++)
        printf("%02x", row[i]);
    printf("\n");
}

static void show_changes(const char *insn, const unsigned char *base)
{
    static const char *const names[REGISTERS] = {"v30", "v31", "v0", "v1", "v2"};
    static const char *const rows[MEMORY_ROWS] = {"mem-16", "mem+0", "mem+16", "mem+32", "mem+48", "mem+64"};
    printf("%s: base %+d\n", insn, (int)(base - (memory + ROW_BYTES)));
    for (int i = 0; i < REGISTERS; i++)
        show_row(names[i], registers + ROW_BYTES * i, FIRST_REGISTER_BYTE + ROW_BYTES * i);
    for (int i = 0; i < MEMORY_ROWS; i++)
        show_row(rows[i], memory + ROW_BYTES * i, ROW_BYTES * i);
}

/* clang-format off */
#define SHOW(insn) do { \
    unsigned char *base = fill(); \
    asm volatile("ldp q30, q31, [%1]; ldp q0, q1, [%1, #32]; ldr q2, [%1, #64]; mov x0, %0; mov x1, #-5;" \
                 insn "; stp q30, q31, [%1]; stp q0, q1, [%1, #32]; str q2, [%1, #64]; mov %0, x0" \
                 : "+&r"(base) : "r"(registers) : "x0", "x1", "v30", "v31", "v0", "v1", "v2", "memory"); \
    show_changes(insn, base); \
} while (0)
/* clang-format on */
