/* A machine for guest.c, whose host answers by the step count and notices a repeated effect. */
#pragma once

#include "halfstep/debug.h"

typedef struct Fixture {
    HalfstepMachine *machine;
    uint64_t frontier; /* a step below this count must not reach the host */
    uint64_t output;   /* a hash of all that the guest has sent */
    bool refuses_to_wait;
} Fixture;

void fixture_open(Fixture *fixture, const char *program);
/* A hash of every register, and of all the memory that the guest writes. */
uint64_t fixture_digest(const Fixture *fixture);

/* Ends the program with the message unless the condition holds. */
void require(bool condition, const char *format, ...) __attribute__((format(printf, 2, 3)));
uint64_t mix(uint64_t hash, uint64_t value);
