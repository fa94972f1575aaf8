/* Places in the program: reading them from text, and showing them. */
#pragma once

#include "sim/debugger/session.h"

/* Sets the point's address from "main", "demo.c:12", "*0x40000010" and so on; empty means the PC. */
bool resolve_location(Session *session, const char *text, StopPoint *point);
/* In unoptimised code, the first address at which a function's arguments can be read; otherwise `entry`. */
uint64_t skip_prologue(Session *session, uint64_t entry);
/* 0 if there is no symbol. */
uint64_t function_start(const Session *session, uint64_t address);
bool is_same_line(const HalfstepLine *a, const HalfstepLine *b);

/* Writes "0x40000124 <main+20>". */
void print_address(const Session *session, uint64_t address);
/* Writes "main", or "??". */
void print_function(const Session *session, uint64_t address);
/* Writes " at demo.c:12", if that is known. */
void print_line(const Session *session, uint64_t address);
/* Writes " in main at demo.c:12", or as much of it as is known. */
void print_source_place(const Session *session, uint64_t address);

/* The lines that the following write are whole ones. */

/* The frame, if the function is new or `names_frame`; then the source line and the instruction. */
void show_position(Session *session, bool names_frame);
/* Writes `count` lines from place->line on, and returns how many there were, or -1 without the file. */
int show_source(const Session *session, const HalfstepLine *place, int count);

typedef struct Listing {
    HalfstepInstruction insn; /* the next to show */
    int label_width;
    bool shows_opcodes;
} Listing;

/* A listing that starts at an address, in the instruction set that belongs there. */
Listing listing_at(const Session *session, uint64_t address);
/* Writes the next instruction and moves on. False if it cannot be read. */
bool show_instruction(const Session *session, Listing *listing);
