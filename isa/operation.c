#include "isa/operation.h"

#include <stdlib.h>
#include <string.h>

static int compare_variants(const void *variant, const void *specialisation)
{
    return memcmp(variant, &((const Specialisation *)specialisation)->variant, sizeof(Variant));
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
