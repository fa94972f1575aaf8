/* Unwinds the guest's stack: by call-frame information where there is some, and by convention where not. */
#include <dwarf.h>
#include <stdlib.h>

#include "fp/base.h"
#include "sim/core/symbols.h"

enum {
    A64_FP = 29,
    A64_LR = 30,
    A64_SP = 31,
    AARCH32_SP = 13,
    AARCH32_LR = 14,
    MAX_PROLOGUE_BYTES = 1 << 14
};

/* One frame's view of the registers, numbered as in DWARF. */
typedef struct Unwinder {
    HalfstepMachine *machine;
    HalfstepSymbols *symbols;
    bool is_a64;
    unsigned sp, lr; /* their numbers */
    bool is_innermost;
    uint64_t pc, registers[32];
} Unwinder;

typedef enum Outcome { NO_INFORMATION, OUTERMOST, UNWOUND } Outcome;

static bool read_word(const Unwinder *unwinder, uint64_t address, uint64_t *value)
{
    *value = 0;
    return halfstep_read_memory(unwinder->machine, address, value, unwinder->is_a64 ? 8 : 4);
}

static uint64_t wrap(const Unwinder *unwinder, uint64_t address)
{
    return unwinder->is_a64 ? address : (uint32_t)address;
}

/* ---- Call-frame information */

static Dwarf_Frame *find_frame(const Unwinder *unwinder)
{
    HalfstepSymbols *symbols = unwinder->symbols;
    /* A return address can lie just past the end of the function that made the call. */
    uint64_t address = unwinder->pc - !unwinder->is_innermost;
    if (!symbols || !extents_find(&symbols->sections, address))
        return NULL;
    symbols_read_dwarf(symbols);
    Dwarf_Frame *frame;
    bool found = dwarf_cfi_addrframe(dwarf_getcfi(symbols->dwarf), address, &frame) == 0 ||
                 dwarf_cfi_addrframe(symbols->exception_frames, address, &frame) == 0;
    return found ? frame : NULL;
}

/* Follows the rules that compilers emit: saved at an offset from the CFA, or held in another register. */
static bool recover_register(const Unwinder *unwinder, Dwarf_Frame *frame, unsigned number, uint64_t cfa,
                             uint64_t *value)
{
    Dwarf_Op storage[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, storage, &ops, &count) != 0)
        return false;
    if (count == 0) {
        *value = unwinder->registers[number];
        return number != unwinder->lr || unwinder->is_innermost;
    }
    if (count == 1 && ops[0].atom == DW_OP_regx && ops[0].number <= unwinder->sp) {
        *value = unwinder->registers[ops[0].number];
        return true;
    }
    bool has_offset = count == 2 && ops[1].atom == DW_OP_plus_uconst;
    return ops[0].atom == DW_OP_call_frame_cfa && (count == 1 || has_offset) &&
           read_word(unwinder, wrap(unwinder, cfa + (has_offset ? ops[1].number : 0)), value);
}

static Outcome apply_frame(const Unwinder *unwinder, Dwarf_Frame *frame, Unwinder *caller, uint64_t *cfa)
{
    Dwarf_Op *rule;
    size_t count;
    if (dwarf_frame_cfa(frame, &rule, &count) != 0 || count != 1 || rule->atom != DW_OP_bregx ||
        rule->number > 31)
        return NO_INFORMATION;
    *cfa = wrap(unwinder, unwinder->registers[rule->number] + rule->number2);
    for (unsigned number = 0; number < unwinder->lr; number++)
        recover_register(unwinder, frame, number, *cfa, &caller->registers[number]);
    caller->registers[unwinder->sp] = *cfa;
    return recover_register(unwinder, frame, unwinder->lr, *cfa, &caller->pc) ? UNWOUND : OUTERMOST;
}

/* ---- Convention. picolibc's linker script discards .eh_frame, which is all that GCC emits for A64. */

static bool ends_call(const Unwinder *unwinder, HalfstepIsa isa, uint64_t end, unsigned size)
{
    HalfstepInstruction insn = {.isa = isa, .address = end - size};
    return halfstep_fetch(unwinder->machine, &insn) && insn.is_call && insn.size == size;
}

static bool follows_call(const Unwinder *unwinder, uint64_t address)
{
    if (unwinder->is_a64 || !(address & 1))
        return ends_call(unwinder, unwinder->is_a64 ? HALFSTEP_A64 : HALFSTEP_A32, address, 4);
    return ends_call(unwinder, HALFSTEP_T32, address - 1, 4) ||
           ends_call(unwinder, HALFSTEP_T32, address - 1, 2);
}

typedef struct Prologue {
    bool has_made_record;
    uint64_t
        depth; /* below the CFA: of the frame record if there is one, and otherwise of the stack pointer */
} Prologue;

/* Follows the stack pointer from an A64 function's start until it points x29 at a frame record, or to the PC.
 */
static Prologue read_prologue(const Unwinder *unwinder, uint64_t start)
{
    const uint32_t add_x29_sp = 0x910003fd, add_sp_sp = 0x910003ff, ret = 0xd65f03c0;
    const uint32_t immediate = 0x1fff << 10, subtracts = 1 << 30;
    uint64_t depth = 0, deepest = 0;
    uint32_t opcode;
    for (uint64_t at = start; at < unwinder->pc && at - start < MAX_PROLOGUE_BYTES &&
                              halfstep_read_memory(unwinder->machine, at, &opcode, 4);
         at += 4) {
        uint64_t amount = bits(opcode, 21, 10) << 12 * bit(opcode, 22);
        if ((opcode & ~immediate) == add_x29_sp)
            return (Prologue){true, depth - amount};
        if ((opcode & ~(immediate | subtracts)) == add_sp_sp)
            depth += opcode & subtracts ? amount : -amount;
        else if ((opcode & 0x3a8003e0) == 0x288003e0) /* LDP or STP that writes back to SP */
            depth -= sign_extend(opcode >> 15, 7) * 8;
        else if ((opcode & 0xfb2007e0) == 0xf80007e0) /* LDR or STR that does */
            depth -= sign_extend(opcode >> 12, 9);
        else if (opcode == ret)
            depth = deepest;
        deepest = depth > deepest ? depth : deepest;
    }
    return (Prologue){false, depth};
}

static Outcome follow_convention(const Unwinder *unwinder, Unwinder *caller, uint64_t *cfa)
{
    uint64_t link = unwinder->registers[unwinder->lr], record = unwinder->registers[A64_FP];
    HalfstepSymbol function, linked;
    bool is_named = halfstep_symbol_at(unwinder->symbols, unwinder->pc - !unwinder->is_innermost, &function);
    bool at_entry = is_named && function.address == unwinder->pc;
    /* After a call that the function itself made, the link register says nothing of its caller. */
    bool link_is_stale = !unwinder->is_innermost ||
                         (is_named && !at_entry && halfstep_symbol_at(unwinder->symbols, link - 2, &linked) &&
                          linked.address == function.address);
    Prologue prologue =
        unwinder->is_a64 && is_named ? read_prologue(unwinder, function.address) : (Prologue){0};
    bool has_record = unwinder->is_a64 && (!is_named || prologue.has_made_record) &&
                      record >= unwinder->registers[A64_SP] && read_word(unwinder, record + 8, &caller->pc);
    if (has_record && (link_is_stale || caller->pc == link)) {
        read_word(unwinder, record, &caller->registers[A64_FP]);
        caller->registers[A64_SP] = record + 16; /* or higher: enough to keep the chain going upwards */
        *cfa = is_named ? record + prologue.depth : 0;
    } else if (!link_is_stale) {
        caller->pc = link;
        if (at_entry || (unwinder->is_a64 && is_named))
            *cfa = unwinder->registers[unwinder->sp] + (prologue.has_made_record ? 0 : prologue.depth);
    } else {
        return OUTERMOST;
    }
    return follows_call(unwinder, caller->pc) ? UNWOUND : OUTERMOST;
}

/* Moves on to the caller, if there is one, and gives the CFA of the frame that it leaves. */
static bool unwind(Unwinder *unwinder, uint64_t *cfa)
{
    Unwinder caller = *unwinder;
    Dwarf_Frame *frame = find_frame(unwinder);
    Outcome outcome = frame ? apply_frame(unwinder, frame, &caller, cfa) : NO_INFORMATION;
    free(frame);
    if (outcome == NO_INFORMATION)
        outcome = follow_convention(unwinder, &caller, cfa);
    caller.pc &= ~UINT64_C(1);
    caller.is_innermost = false;
    uint64_t sp = unwinder->registers[unwinder->sp], caller_sp = caller.registers[unwinder->sp];
    bool went_outwards = caller_sp > sp || (caller_sp == sp && unwinder->is_innermost);
    *unwinder = caller;
    return outcome == UNWOUND && went_outwards && caller.pc != 0;
}

size_t halfstep_backtrace(HalfstepMachine *machine, HalfstepSymbols *symbols, HalfstepFrame *frames,
                          size_t max)
{
    bool is_a64 = halfstep_isa(machine) == HALFSTEP_A64;
    Unwinder unwinder = {
        .machine = machine,
        .symbols = symbols,
        .is_a64 = is_a64,
        .sp = is_a64 ? A64_SP : AARCH32_SP,
        .lr = is_a64 ? A64_LR : AARCH32_LR,
        .is_innermost = true,
        .pc = halfstep_get(machine, HALFSTEP_PC),
    };
    for (int i = 0; i <= (is_a64 ? A64_SP : AARCH32_LR); i++)
        unwinder.registers[i] = halfstep_get(machine, HALFSTEP_X0 + i);
    size_t count = 0;
    for (bool more = true; more && count < max; count++) {
        frames[count] = (HalfstepFrame){.pc = unwinder.pc};
        more = unwind(&unwinder, &frames[count].cfa);
    }
    return count;
}
