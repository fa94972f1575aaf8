/* A listener for long runs, which hears how each call ends and is spared the steps on the way. */
#pragma once

#include "fp/hook.h"

typedef struct FpSkimmer FpSkimmer;

struct FpSkimmer {
    FpListener listener; /* what FpEnv points at; a null `hear` marks it as a skimmer's */
    /* `env` has the flags that this call raised. If it returns false, the call is made again for `reader`. */
    bool (*skim)(FpSkimmer *skimmer, const FpCall *call, const FpEnv *env, uint64_t result);
    FpListener *reader;
};
