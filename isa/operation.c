#include "isa/operation.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* In memcmp order, which takes two comparisons of words. */
static uint128 variant_rank(const Variant *variant)
{
    uint64_t words[2];
    _Static_assert(sizeof words == sizeof *variant, "the whole variant must be compared");
    memcpy(words, variant, sizeof words);
    return (uint128)be64toh(words[0]) << 64 | be64toh(words[1]);
}

static int compare_variants(const void *variant, const void *specialisation)
{
    uint128 a = variant_rank(variant), b = variant_rank(&((const Specialisation *)specialisation)->variant);
    return a < b ? -1 : a > b;
}

const Specialisation *find_specialisation(const Operation *operation, const Variant *variant)
{
    if (operation->specialisation_count == 0)
        return NULL;
    return bsearch(variant, operation->specialisations, operation->specialisation_count,
                   sizeof(Specialisation), compare_variants);
}

void run_unspecialised(Cpu *cpu, const Op *op)
{
    cpu->chain.op = op;
    op->info->operation->slow_path(cpu, op, &op->info->variant);
    dispatch(cpu, op + 1);
}

static void return_to_run_loop(Cpu *cpu, const Op *op)
{
    (void)cpu;
    (void)op;
}

const Op chain_end = {.run = return_to_run_loop};
