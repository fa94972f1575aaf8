/* The observers of a machine. */
#pragma once

#include "halfstep.h"

enum { MAX_OBSERVERS = 32 };

typedef struct Observer {
    HalfstepObserver function; /* null for none */
    void *context;
} Observer;

/* What the run loop calls after each step. */
typedef struct ActiveObserver {
    Observer observer;  /* none, the only one in the list, or one that calls each in turn */
    bool is_substitute; /* or else one that hides the list */
} ActiveObserver;

typedef struct Observers {
    ActiveObserver active;
    Observer first; /* halfstep_set_observer()'s */
    Observer added[MAX_OBSERVERS];
    unsigned added_count;
    unsigned next, end; /* the part of `added` that has yet to see the current step */
} Observers;

/* Hides the list behind one observer, or behind none, until the result is given to observers_restore(). */
ActiveObserver observers_substitute(Observers *observers, Observer substitute);
void observers_restore(Observers *observers, ActiveObserver previous);
