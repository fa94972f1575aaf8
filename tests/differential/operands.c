#include "tests/differential/operands.h"

#include <string.h>

/* SplitMix64 */
uint64_t random_bits(Random *random)
{
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

unsigned random_below(Random *random, unsigned limit)
{
    return (random_bits(random) >> 32) * limit >> 32;
}

bool random_chance(Random *random, unsigned percent)
{
    return random_below(random, 100) < percent;
}

static int random_within(Random *random, int distance)
{
    return (int)random_below(random, 2 * distance + 1) - distance;
}

static uint64_t edge_integer(Random *random, unsigned width)
{
    uint64_t power = UINT64_C(1) << random_below(random, width), top = UINT64_C(1) << (width - 1);
    switch (random_below(random, 10)) {
    case 0: return 0;
    case 1: return random_within(random, 2);
    case 2: return top;
    case 3: return top + random_within(random, 2);
    case 4: return power + random_within(random, 1);
    case 5: return -power + random_within(random, 1);
    case 6: return random_within(random, width + 2); /* a shift */
    case 7: return random_below(random, 70);         /* an index in a table */
    case 8: return random_bits(random) << random_below(random, width);
    default: return sign_extend(random_bits(random), 1 + random_below(random, width));
    }
}

static uint64_t general_register(Random *random, unsigned width)
{
    if (random_chance(random, 30))
        return random_bits(random);
    if (random_chance(random, 4))
        return 0x48000000 + random_below(random, 4096); /* a branch to here stays in RAM */
    unsigned part = random_chance(random, 60) ? width : 8u << random_below(random, 3);
    uint64_t value = 0;
    for (unsigned position = 0; position < width; position += part)
        value |= (edge_integer(random, part) & ones(part)) << position;
    return value;
}

/* Short fractions give exact results and ties. */
static uint64_t random_fraction(Random *random, unsigned width)
{
    switch (random_below(random, 8)) {
    case 0: return 0;
    case 1: return random_within(random, 2);
    case 2: return (UINT64_C(1) << random_below(random, width)) + random_within(random, 1);
    case 3: return ~UINT64_C(0) << random_below(random, width);
    case 4:
    case 5: return random_bits(random) << random_below(random, width);
    default: return random_bits(random);
    }
}

static int edge_exponent(Random *random, int bias)
{
    /* Where integers and the narrower formats end. */
    static const int limits[] = {-149, -126, -24, -14, -1, 0, 7, 10, 15, 16, 23, 31, 32, 52, 63, 64, 127};
    switch (random_below(random, 8)) {
    case 0:
    case 1: return 0;
    case 2: return 2 * bias + 1;
    case 3: return random_chance(random, 50) ? 1 + (int)random_below(random, 2) : 2 * bias;
    case 4: return bias + (random_chance(random, 50) ? bias : -bias) / 2 + random_within(random, 1);
    case 5: return random_below(random, 2 * bias + 1);
    default: return bias + limits[random_below(random, COUNT(limits))] + random_within(random, 1);
    }
}

static uint64_t random_float(Random *random, LaneHint type, bool edge)
{
    unsigned exponent_bits = type.bits == 64 ? 11 : type.bits == 32 || type.is_bfloat ? 8 : 5;
    unsigned fraction_bits = type.bits - 1 - exponent_bits;
    int bias = (int)ones(exponent_bits - 1);
    uint64_t exponent = edge ? edge_exponent(random, bias) : bias + random_within(random, 5);
    uint64_t fraction = random_fraction(random, fraction_bits);
    if (edge ? random_chance(random, 20) : random_chance(random, 40))
        fraction = edge ? 0 : random_bits(random);
    return (random_bits(random) << exponent_bits | (exponent & ones(exponent_bits))) << fraction_bits |
           (fraction & ones(fraction_bits));
}

/* Widening, narrowing and converting instructions read lanes of another type than they write. */
static LaneHint nearby_type(Random *random, LaneHint type)
{
    type.bits = random_chance(random, 50) ? 2 * type.bits : type.bits / 2;
    if (type.bits < 8 || type.bits > 64 || random_chance(random, 20))
        type.bits = 8u << random_below(random, 4);
    type.is_float ^= random_chance(random, 15);
    return type;
}

static void random_vectors(Random *random, LaneHint hint, State *state)
{
    static const unsigned edge_percentages[] = {0, 0, 0, 5, 15, 50, 90, 90};
    unsigned edges = edge_percentages[random_below(random, COUNT(edge_percentages))];
    unsigned echoes = random_chance(random, 25) ? 60 : 0, mixing = random_chance(random, 25) ? 50 : 0;
    if (random_chance(random, 35))
        hint = nearby_type(random, hint);
    bool all_positive =
        random_chance(random, 15); /* or a square root would seldom have every lane ordinary */
    uint64_t echo = 0;
    for (unsigned reg = 0; reg < 32; reg++) {
        LaneHint type = random_chance(random, mixing) ? nearby_type(random, hint) : hint;
        bool is_float = type.is_float && type.bits > 8;
        for (unsigned offset = 0; offset < 16; offset += type.bits / 8) {
            bool edge = random_chance(random, edges);
            uint64_t lane = is_float ? random_float(random, type, edge)
                            : edge   ? edge_integer(random, type.bits)
                                     : random_bits(random);
            /* Lanes that are equal, opposite or nearly so make comparisons tie and sums cancel. */
            if (reg == 0 && offset == 0)
                echo = lane;
            else if (random_chance(random, echoes))
                lane = (echo + random_within(random, 2) / 2) ^ random_bits(random) << (type.bits - 1);
            if (is_float && all_positive)
                lane &= ones(type.bits - 1);
            memcpy(&state->v[reg][offset], &lane, type.bits / 8);
        }
    }
}

void random_state(Random *random, HalfstepIsa isa, uint8_t it_state, LaneHint hint, State *state)
{
    bool is_a64 = isa == HALFSTEP_A64;
    *state = (State){0};
    for (unsigned i = 0; i < 32; i++)
        state->x[i] = general_register(random, is_a64 ? 64 : 32);
    if (random_chance(random, 10))
        for (unsigned i = 1; i < 32; i++)
            state->x[i] = state->x[0] + random_within(random, 2) / 2;
    random_vectors(random, hint, state);
    /* A compare-and-swap succeeds only where memory holds what a register does. */
    bool echoes = random_chance(random, 20);
    for (unsigned offset = 0; offset < SCRATCH_BYTES; offset += 8) {
        uint64_t value = echoes ? state->x[0] : random_bits(random);
        memcpy(state->memory + offset, &value, 8);
    }
    for (unsigned i = 1; i < 32 && echoes; i++)
        if (random_chance(random, 70))
            state->x[i] = state->x[0];

    state->pstate = random_bits(random) & (is_a64 ? 0xf0000000 : 0xf80f0000);
    if (!is_a64)
        state->pstate |= PSTATE_USER32;
    if (isa == HALFSTEP_T32)
        state->pstate |= PSTATE_THUMB | (it_state & 3) << 25 | (it_state >> 2) << 10;
    state->fpcr = random_chance(random, 45) ? 0 : random_bits(random);
    if (random_chance(random, 30))
        state->fpcr &= ~UINT64_C(0x00c00000); /* round to nearest */
    state->fpsr = random_bits(random) & (random_chance(random, 15) ? UINT32_MAX : 0xf0000000);
    if (random_chance(random, 25))
        state->fpsr |= 0x10; /* Inexact, which lets host SIMD paths skip work */
    normalise_state(isa, state);
}
