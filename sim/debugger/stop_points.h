/* Breakpoints, watchpoints and catchpoints. They share their numbers, their conditions and their counts. */
#pragma once

#include "halfstep/debug.h"
#include "sim/debugger/operand.h"
#include "sim/frontend/instructions.h"

enum { MAX_STOP_POINTS = 256, MAX_WATCHED_BYTES = 1 << 16 };

typedef enum StopKind {
    STOP_AT_ADDRESS,
    STOP_ON_MEMORY,
    STOP_ON_REGISTER,
    STOP_ON_EXPRESSION,
    STOP_ON_EXCEPTION,
    STOP_ON_INSTRUCTION,
    STOP_ON_FP,
} StopKind;

/* What `catch fp` can wait for, beyond the flags of FPSR. */
enum { FP_EVENT_NAN = 0x100, FP_EVENT_INFINITY = 0x200, FP_EVENT_FUSION = 0x400 };

typedef struct FpEventName {
    const char *name;
    unsigned event;
} FpEventName;

extern const FpEventName fp_event_names[]; /* ends with a null name */

typedef struct Hit {
    bool is_set;
    uint64_t step;             /* the step count just before the step that it is about */
    HalfstepInstruction cause; /* of a watchpoint or an exception */
    Operand before, after;     /* of a watchpoint, in program order */
    bool has_changed, is_part; /* is_part: they are only what is at after.address */
    char *detail;              /* or null */
} Hit;

/* An instruction that is known not to match, which saves disassembling it again. */
typedef struct Mismatch {
    uint64_t address;
    uint32_t word, state;
} Mismatch;

enum { REMEMBERED_MISMATCHES = 4096 };

/* The frame whose variables a watchpoint names. */
typedef struct Owner {
    uint64_t cfa;            /* 0 if there is none */
    uint64_t function, root; /* where its function starts, and the outermost frame's */
    uint64_t call_address, return_address;
    bool has_ended;
} Owner;

typedef struct StopPoint {
    StopKind kind;
    int number; /* 0 if a command made it for its own use */
    bool is_temporary, is_disabled;
    char *text, *condition; /* the location, expression or pattern as it was typed; either may be null */
    char *commands;         /* lines to execute when it is hit, or null */
    uint64_t hit_count, ignore_count;
    Hit hit; /* the latest in this motion */

    uint64_t address;
    uint64_t lowest_sp;  /* tells the frame that is meant from a recursive call's */
    bool follows_source; /* the text names a function or a line, which a rebuilt program may move */
    unsigned fp_events;
    Mismatch *mismatches; /* of a pattern, by address; may be null */

    HalfstepWatch access;
    bool on_any_write; /* even one that changes nothing */
    Operand target;
    Owner owner;
    size_t size;
    bool is_known;     /* false while it cannot be read */
    uint8_t *contents; /* its value, then as much room again */
} StopPoint;

/* Makes `point` watch the target, or, unless that is a register or memory, the expression in its text. */
bool stop_point_watch(Scope *scope, StopPoint *point, const Operand *target);
void stop_point_free(StopPoint *point);

/* ---- Whether one is hit. A function that returns true has filled in `hit`, but for its step. */

/* Evaluates among the variables of the point's own frame, if it has one. */
bool trigger_evaluate(Scope *scope, const StopPoint *point, const char *text, Operand *value);
/* Call before the machine runs from somewhere new. */
void trigger_prepare(Scope *scope, StopPoint *point);
/* By the instruction at the PC, which has yet to run. */
bool trigger_on_arrival(Scope *scope, const StopPoint *point);
/* By the step just taken. */
bool trigger_on_step(Scope *scope, StopPoint *point, const HalfstepStep *step, Hit *hit);

/* Writes "underflow, inexact". */
void print_fp_events(FILE *stream, unsigned events);
