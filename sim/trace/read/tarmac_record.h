/* One line of Tarmac, in any dialect. */
#pragma once

#include "sim/trace/read/step.h"

/* For halfstep's own header. */
enum { HALFSTEP_TRACE_FORMAT = 1 };
extern const char *const reset_names[HALFSTEP_RESET_EL3 + 1];

typedef enum RecordKind {
    RECORD_BLANK,
    RECORD_OTHER,
    RECORD_DAMAGED,
    RECORD_HEADER, /* halfstep's own */
    RECORD_END,
    RECORD_INSTRUCTION,
    RECORD_REGISTER,
    RECORD_ACCESS,
    RECORD_BRANCH,
    RECORD_EXCEPTION,
} RecordKind;

typedef struct TarmacRecord {
    /* The caller says where the two commonest records go, so that they need not be copied. */
    TraceWrite *write;
    TraceAccess *access;
    TraceInstruction instruction;
    Dialect dialect;  /* that the instruction's form suggests */
    const char *rest; /* an instruction's mode, the header's fields, or why the record is damaged */
    TraceException exception;
    uint64_t branch_target;
    int core; /* or -1 */
    /* These carry over from line to line. */
    bool in_diagram, diagram_is_write; /* the last record was an LD or ST, which the next may continue */
    bool has_normal_memory;            /* so the MMU is on, and "device" means a device */
} TarmacRecord;

/* Line numbers are left for the caller to fill in. */
RecordKind parse_tarmac_record(const char *line, TarmacRecord *record);
/* Sets `mode` and `is_secure` from a word such as "EL3h_s" or "svc:". */
void parse_tarmac_mode(const char *text, TraceInstruction *instruction);

/* Each of these takes the text after the record's kind, and returns null or what is wrong with it. */
const char *parse_tarmac_register(const char *p, TraceWrite *write);
const char *parse_tarmac_access(const char *p, unsigned size, bool in_memory_order, TraceAccess *access);
const char *parse_tarmac_diagram(const char *p, TarmacRecord *record);
/* Takes VA[:PA[_NS][,PA]]. */
bool take_tarmac_address(const char **p, uint64_t *address, uint64_t *physical);
bool is_time_unit(Word word);
