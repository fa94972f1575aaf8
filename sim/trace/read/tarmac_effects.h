/* The Tarmac records that give an instruction's effects: registers and memory. */
#pragma once

#include "sim/trace/read/step.h"

/* The ES dialect draws memory in LD and ST records of 16 bytes. This carries over from line to line. */
typedef struct DiagramState {
    bool is_open, is_write; /* the last record was an LD or ST, which the next may continue */
    bool has_normal_memory; /* so the MMU is on, and "device" means a device */
} DiagramState;

/* Each of these takes the text after the record's kind, and returns null or what is wrong with it. */
const char *parse_tarmac_register(const char *p, TraceWrite *write);
const char *parse_tarmac_access(const char *p, unsigned size, bool in_memory_order, TraceAccess *access);
const char *parse_tarmac_diagram(const char *p, DiagramState *diagram, TraceAccess *access);
/* Takes VA[:PA[_NS][,PA]]. */
bool take_tarmac_address(const char **p, uint64_t *address, uint64_t *physical);
bool is_time_unit(Word word);
