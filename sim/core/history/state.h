/* History is checkpoints to go back to, and a log from which the steps after them can be replayed.
 *
 * Every checkpoint lies behind the machine: going back drops those that are passed, and replay makes them
 * again. The log may reach ahead of the machine, as far as the frontier. */
#pragma once

#include "sim/core/history/history.h"
#include "sim/core/history/log.h"
#include "sim/core/history/snapshot.h"

enum { MAX_CHECKPOINTS = 64 };

/* A page of RAM as it was at a checkpoint. */
typedef struct OldPage {
    struct OldPage *next;
    uint64_t physical;
    uint32_t epoch;
    uint8_t bytes[]; /* none if the epoch is 0: the page was all zeros */
} OldPage;

typedef struct Checkpoint {
    SavedState *state;
    uint64_t log_position;
    uint32_t epoch; /* pages that were last written before it have a lower one */
    OldPage *pages; /* those written between it and the next */
    size_t page_bytes;
} Checkpoint;

typedef struct History {
    size_t max_bytes;

    Checkpoint *checkpoints[MAX_CHECKPOINTS]; /* oldest first; with none, nothing is being logged */
    unsigned count;
    size_t checkpoint_bytes;
    uint64_t review_at; /* the step count at which to consider another checkpoint */

    ReplayLog log;
    uint64_t cursor;   /* the position in the log of the next event to happen */
    uint64_t frontier; /* steps that start below this count have been taken before */

    bool within_step, within_call;
    bool catching_up; /* on what the log holds between two steps */
    bool travelling;  /* so the oldest checkpoint may be needed */
} History;

/* ---- checkpoints.c */

void checkpoint_take(HalfstepMachine *machine);
/* Called between steps once `review_at` is reached. */
void checkpoint_if_worthwhile(HalfstepMachine *machine);
/* The latest checkpoint at or before a step count that is not below halfstep_history_start(). */
const Checkpoint *checkpoint_before(const History *history, uint64_t steps);
void checkpoint_return_to(HalfstepMachine *machine, const Checkpoint *checkpoint);
/* Keeps a page that is about to be written. This is Memory.before_first_write. */
void checkpoint_keep_page(HalfstepMachine *machine, uint64_t physical, const uint8_t *host);
/* Thins and forgets until `size` more bytes fit. False if no checkpoint is left. */
bool checkpoints_make_room(History *history, size_t size);
void checkpoints_forget_all(History *history);

/* ---- history.c */

/* Repeats what was done at the current step count before the next step was taken. */
void history_catch_up(HalfstepMachine *machine);
