/* What the parts of an explanation share. They write cells separated by tabs, which align_columns() pads. */
#pragma once

#include <stdio.h>

#include "shared/operands.h"
#include "sim/core/explain/dry_run.h"
#include "sim/core/explain/event_log.h"

typedef struct Report {
    FILE *out;
    HalfstepMachine *before, *after;
    const HalfstepStep *step;
    const Transcript *transcript;
    Insn insn;
    HalfstepInstruction assembly;
    unsigned operand_count;
    VectorOperand operands[MAX_VECTOR_OPERANDS];
} Report;

enum { LABEL_SIZE = 40, DECIMAL_SIZE = 48 };

/* A lane that goes into a calculation. */
typedef struct Source {
    char name[LABEL_SIZE];
    bool is_lane; /* of a vector register, which holds `bits` */
    uint64_t bits;
} Source;

/* ---- sources.c */
bool is_operation(const Report *report, const char *name);
/* Whether the lanes of one register are folded into one value. */
bool is_reduction(const Report *report);
uint64_t operand_lane(const HalfstepMachine *machine, const VectorOperand *operand, unsigned lane);
/* Where operand `position` of calculation `index` comes from, out of `count` operands. */
Source source_of(const Report *report, unsigned index, unsigned position, unsigned count);

/* ---- words.c */
/* In decimal, ending in "..." if there are more digits than fit. A space stands for a plus sign. */
const char *format_real(FpReal real, char text[DECIMAL_SIZE]);
void print_bits(FILE *out, uint64_t bits, unsigned size);
void print_fp_flags(FILE *out, unsigned flags);
/* Starts a remark in the last cell of a row. `count` is how many it has already. */
void add_remark(FILE *out, unsigned *count, const char *format, ...) __attribute__((format(printf, 3, 4)));
void remark_on_nan(const Report *report, unsigned index, const FpNanChoice *nan, unsigned *count);
void remark_on_flags(FILE *out, unsigned flags, unsigned *count);
/* Pads the cells of consecutive rows to the same widths. The caller frees the result, which may be null. */
char *align_columns(const char *text);

/* ---- One section each */
void explain_fp_mode(const Report *report);
void explain_arithmetic(const Report *report);
void explain_fp_extrema(const Report *report);
/* False, having written nothing, if the instruction is something else. */
bool explain_integer_extrema(const Report *report);
bool explain_structures(const Report *report);
void explain_reads(const Report *report, bool with_vectors);
void explain_accesses(const Report *report);
void explain_writes(const Report *report);
