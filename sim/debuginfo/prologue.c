#include "sim/debuginfo/prologue.h"

#include "decoder/description.h"
#include "isa/integer/transfer.h"
#include "isa/parameters.h"

enum { MAX_PROLOGUE_BYTES = 1 << 14, MAX_FUNCTION_BYTES = 1 << 16, MAX_FORKS = 128 };

enum { FRAME_POINTER = 29, FIRST_PRESERVED_GENERAL = 19, FIRST_PRESERVED_DOUBLE = 8 };

static bool read_instruction(HalfstepMachine *machine, uint64_t address, Insn *insn)
{
    uint32_t opcode;
    if (!halfstep_read_memory(machine, address, &opcode, sizeof opcode))
        return false;
    decode(insn, ISA_A64, address, opcode, 0);
    return true;
}

static bool has_class(const Insn *insn, HalfstepClass wanted)
{
    return insn->entry >= 0 && halfstep_has_class(classify(insn), wanted);
}

/* Whether the instruction sets register `d` to SP plus a constant, and what that constant is. */
static bool adds_to_sp(const Insn *insn, unsigned d, int64_t *addend)
{
    Parameters is = parameters_of(&insn->variant);
    *addend = is.add_sub.subtract ? -insn->op.imm : insn->op.imm;
    return insn->operation == &operation_add_sub && is.add_sub.source == SOURCE_IMMEDIATE &&
           insn->variant.form.sf && insn->op.d == d && insn->op.n == REG_SP;
}

/* A load or store of one or two registers at a constant offset from SP. */
typedef struct StackTransfer {
    unsigned count; /* 0 if the instruction is something else */
    unsigned slots[2];
    bool is_load;
    Source source;
    Indexing indexing;
} StackTransfer;

static StackTransfer stack_transfer(const Insn *insn)
{
    const Op *op = &insn->op;
    Parameters is = parameters_of(&insn->variant);
    StackTransfer transfer = {0};
    if (insn->operation == &operation_load_register)
        transfer = (StackTransfer){1, {op->d}, true, is.load_register.source, is.load_register.indexing};
    else if (insn->operation == &operation_store_register)
        transfer = (StackTransfer){1, {op->a}, false, is.store_register.source, is.store_register.indexing};
    else if (insn->operation == &operation_load_pair)
        transfer = (StackTransfer){2, {op->d, op->e}, true, is.load_pair.source, is.load_pair.indexing};
    else if (insn->operation == &operation_store_pair)
        transfer = (StackTransfer){2, {op->a, op->e}, false, is.store_pair.source, is.store_pair.indexing};
    return op->n == REG_SP && transfer.source == SOURCE_IMMEDIATE ? transfer : (StackTransfer){0};
}

/* How far an instruction lowers the stack pointer. */
static uint64_t growth_by(const Insn *insn)
{
    int64_t addend;
    if (adds_to_sp(insn, REG_SP, &addend))
        return -addend;
    return stack_transfer(insn).indexing != INDEX_OFFSET ? -insn->op.imm : 0;
}

Prologue read_prologue(HalfstepMachine *machine, uint64_t start, uint64_t pc)
{
    uint64_t depth = 0, deepest = 0;
    int64_t addend;
    Insn insn;
    for (uint64_t at = start;
         at < pc && at - start < MAX_PROLOGUE_BYTES && read_instruction(machine, at, &insn); at += 4) {
        if (adds_to_sp(&insn, FRAME_POINTER, &addend))
            return (Prologue){true, depth - addend};
        depth = has_class(&insn, HALFSTEP_CLASS_RETURN) ? deepest : depth + growth_by(&insn);
        deepest = depth > deepest ? depth : deepest;
    }
    return (Prologue){false, depth};
}

/* One way through a function. Depths are below the CFA; that of a register is 0 unless it is saved. */
typedef struct Path {
    uint64_t at, depth;
    uint32_t depths[HALFSTEP_PRESERVED];
} Path;

/* Its place in Path.depths, or -1 if calls do not preserve it. */
static int preserved_index(unsigned slot, bool is_double)
{
    unsigned index = is_double ? slot / 4 - FIRST_PRESERVED_DOUBLE : slot - FIRST_PRESERVED_GENERAL;
    if (is_double)
        return index < HALFSTEP_PRESERVED - HALFSTEP_PRESERVED_GENERAL
                   ? HALFSTEP_PRESERVED_GENERAL + (int)index
                   : -1;
    return index < HALFSTEP_PRESERVED_GENERAL ? (int)index : -1;
}

static void follow_stack(Path *path, const Insn *insn)
{
    StackTransfer transfer = stack_transfer(insn);
    uint64_t offset = transfer.indexing == INDEX_POST ? 0 : insn->op.imm;
    for (unsigned i = 0; i < transfer.count && insn->variant.form.size == 3; i++, offset += 8) {
        int index = preserved_index(transfer.slots[i], insn->variant.form.lanes != 0);
        if (index >= 0 && path->depths[index] == (transfer.is_load ? path->depth - offset : 0))
            path->depths[index] = transfer.is_load ? 0 : path->depth - offset;
    }
    path->depth += growth_by(insn);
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
        Insn insn;
        if (offset >= function.size || offset >= MAX_FUNCTION_BYTES ||
            bit(seen[offset / 32], offset / 4 % 8) || !read_instruction(machine, path->at, &insn) ||
            (has_class(&insn, HALFSTEP_CLASS_INDIRECT) && !insn.calls)) {
            if (fork_count == 0)
                return false;
            *path = forks[--fork_count];
            continue;
        }
        seen[offset / 32] |= 1 << offset / 4 % 8;
        follow_stack(path, &insn);
        bool jumps = insn.has_target && !insn.calls, is_fork = has_class(&insn, HALFSTEP_CLASS_CONDITIONAL);
        if (is_fork && fork_count < MAX_FORKS) {
            forks[fork_count] = *path;
            forks[fork_count++].at = insn.target;
        }
        path->at = jumps && !is_fork ? insn.target : path->at + 4;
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
