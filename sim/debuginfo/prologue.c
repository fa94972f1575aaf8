#include "sim/debuginfo/prologue.h"

#include "fp/base.h"

enum { MAX_PROLOGUE_BYTES = 1 << 14, MAX_FUNCTION_BYTES = 1 << 16, MAX_FORKS = 128 };

/* How far an instruction lowers the stack pointer. */
static uint64_t growth_by(uint32_t opcode)
{
    const uint32_t add_sp_sp = 0x910003ff, immediate = 0x1fff << 10, subtracts = 1 << 30;
    uint64_t amount = bits(opcode, 21, 10) << 12 * bit(opcode, 22);
    if ((opcode & ~(immediate | subtracts)) == add_sp_sp)
        return opcode & subtracts ? amount : -amount;
    if ((opcode & 0x3a8003e0) == 0x288003e0) /* LDP or STP that writes back to SP */
        return -sign_extend(opcode >> 15, 7) * 8;
    if ((opcode & 0xfb2007e0) == 0xf80007e0) /* LDR or STR that does */
        return -sign_extend(opcode >> 12, 9);
    return 0;
}

Prologue read_prologue(HalfstepMachine *machine, uint64_t start, uint64_t pc)
{
    const uint32_t add_x29_sp = 0x910003fd, ret = 0xd65f03c0, immediate = 0x1fff << 10;
    uint64_t depth = 0, deepest = 0;
    uint32_t opcode;
    for (uint64_t at = start;
         at < pc && at - start < MAX_PROLOGUE_BYTES && halfstep_read_memory(machine, at, &opcode, 4);
         at += 4) {
        if ((opcode & ~immediate) == add_x29_sp)
            return (Prologue){true, depth - (bits(opcode, 21, 10) << 12 * bit(opcode, 22))};
        depth = opcode == ret ? deepest : depth + growth_by(opcode);
        deepest = depth > deepest ? depth : deepest;
    }
    return (Prologue){false, depth};
}

/* One way through a function. Depths are below the CFA; that of a register is 0 unless it is saved. */
typedef struct Path {
    uint64_t at, depth;
    uint32_t depths[HALFSTEP_PRESERVED];
} Path;

/* How many X or D registers an instruction moves to or from the stack, and at what offset from SP. */
static unsigned stack_transfer(uint32_t opcode, uint64_t *offset)
{
    if ((opcode & 0xfe0003e0) == 0xa80003e0 || (opcode & 0xfe0003e0) == 0x6c0003e0) { /* LDP, STP */
        *offset = bit(opcode, 24) ? sign_extend(opcode >> 15, 7) * 8 : 0;
        return 2;
    }
    if ((opcode & 0xfb8003e0) == 0xf90003e0) { /* LDR, STR */
        *offset = bits(opcode, 21, 10) * 8;
        return 1;
    }
    *offset = bit(opcode, 11) ? sign_extend(opcode >> 12, 9) : 0;
    return (opcode & 0xfba007e0) == 0xf80007e0; /* the same, writing back */
}

static void follow_stack(Path *path, uint32_t opcode)
{
    uint64_t offset;
    unsigned count = stack_transfer(opcode, &offset);
    bool is_double = bit(opcode, 26), is_load = bit(opcode, 22);
    for (unsigned i = 0; i < count; i++, offset += 8) {
        unsigned index = (opcode >> 10 * i & 31) - (is_double ? 8 : 19);
        if (index >=
            (is_double ? HALFSTEP_PRESERVED - HALFSTEP_PRESERVED_GENERAL : HALFSTEP_PRESERVED_GENERAL))
            continue;
        uint32_t *saved = &path->depths[is_double ? HALFSTEP_PRESERVED_GENERAL + index : index];
        if (*saved == (is_load ? path->depth - offset : 0))
            *saved = is_load ? 0 : path->depth - offset;
    }
    path->depth += growth_by(opcode);
}

/* How far a conditional branch goes; 0 for anything else. */
static int64_t fork_distance(uint32_t opcode)
{
    if ((opcode & 0xff000000) == 0x54000000 || (opcode & 0x7e000000) == 0x34000000) /* B.cond, CBZ, CBNZ */
        return sign_extend(opcode >> 5, 19) * 4;
    return (opcode & 0x7e000000) == 0x36000000 ? sign_extend(opcode >> 5, 14) * 4 : 0; /* TBZ, TBNZ */
}

/* Compilers save a register only on the paths that need it, but all paths to one place agree. */
static bool find_path(HalfstepMachine *machine, HalfstepSymbol function, uint64_t pc, Path *path)
{
    uint8_t seen[MAX_FUNCTION_BYTES / 32] = {0};
    Path forks[MAX_FORKS];
    unsigned fork_count = 0;
    *path = (Path){.at = function.address};
    while (path->at != pc) {
        uint64_t offset = path->at - function.address;
        uint32_t opcode;
        if (offset >= function.size || offset >= MAX_FUNCTION_BYTES ||
            bit(seen[offset / 32], offset / 4 % 8) || !halfstep_read_memory(machine, path->at, &opcode, 4) ||
            (opcode & 0xffbf0000) == 0xd61f0000 /* BR, RET */) {
            if (fork_count == 0)
                return false;
            *path = forks[--fork_count];
            continue;
        }
        seen[offset / 32] |= 1 << offset / 4 % 8;
        follow_stack(path, opcode);
        if (fork_distance(opcode) && fork_count < MAX_FORKS) {
            forks[fork_count] = *path;
            forks[fork_count++].at += fork_distance(opcode);
        }
        path->at += bits(opcode, 31, 26) == 5 ? sign_extend(opcode, 26) * 4 : 4; /* B */
    }
    return true;
}

bool read_saves(HalfstepMachine *machine, HalfstepSymbol function, uint64_t pc, uint64_t cfa,
                uint64_t *saved_at)
{
    Path path;
    if (!cfa || !find_path(machine, function, pc, &path))
        return false;
    for (unsigned i = 0; i < HALFSTEP_PRESERVED; i++)
        saved_at[i] = path.depths[i] ? cfa - path.depths[i] : saved_at[i];
    return true;
}
