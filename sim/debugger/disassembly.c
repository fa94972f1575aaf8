/* Instructions, a line each. */
#include <inttypes.h>
#include <string.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/expression.h"
#include "sim/debugger/format.h"
#include "sim/debugger/location.h"
#include "sim/debugger/names.h"

enum { BYTES_WITHOUT_SYMBOL = 64 };

Listing listing_at(const Session *session, uint64_t address)
{
    Listing listing = {.insn = {.isa = halfstep_isa(session->machine), .address = address}};
    if (listing.insn.isa != HALFSTEP_A64 && address & 1) {
        listing.insn.isa = HALFSTEP_T32;
        listing.insn.address--;
    }
    return listing;
}

static int label_width(const Session *session, uint64_t address)
{
    HalfstepSymbol symbol;
    if (!halfstep_symbol_at(session->symbols, address, &symbol))
        return 0;
    uint64_t offset = address - symbol.address;
    return (int)strlen(symbol.name) + (offset ? snprintf(NULL, 0, "+%" PRIu64, offset) : 0);
}

/* Literal pools become .word lines. The machine knows better than the symbols what is at the PC. */
static bool fetch(const Session *session, HalfstepInstruction *insn)
{
    if (insn->address == session_pc(session))
        return fetch_at_pc(session->machine, insn);
    if (halfstep_code_at(session->symbols, insn->address, &insn->isa) ||
        !function_start(session, insn->address))
        return halfstep_fetch(session->machine, insn);
    *insn =
        (HalfstepInstruction){.isa = insn->isa, .address = insn->address, .size = insn->address % 4 ? 2 : 4};
    if (!halfstep_read_memory(session->machine, insn->address, &insn->opcode, insn->size))
        return false;
    snprintf(insn->text, sizeof insn->text, "%s 0x%0*" PRIx32, insn->size == 4 ? ".word" : ".short",
             2 * insn->size, insn->opcode);
    return true;
}

bool show_instruction(const Session *session, Listing *listing)
{
    HalfstepInstruction *insn = &listing->insn;
    if (!fetch(session, insn))
        return false;
    bool is_next = insn->address == session_pc(session);
    int padding = listing->label_width - label_width(session, insn->address);
    fputs(is_next ? "=> " : "   ", stdout);
    print_address(session, insn->address);
    printf(":  %*s", padding > 0 ? padding : 0, "");
    if (listing->shows_opcodes)
        printf("%0*" PRIx32 "%*s", 2 * insn->size, insn->opcode, 10 - 2 * insn->size, "");
    print_styled(session, is_next ? STYLE_STRONG : STYLE_PLAIN, "%s", insn->text);
    if (insn->has_target)
        print_symbol_at(stdout, session->symbols, insn->target);
    putchar('\n');
    insn->address += insn->size;
    insn->it_state = insn->next_it_state;
    return true;
}

static bool scan_address(Session *session, const char **text, uint64_t *address)
{
    Operand operand;
    return session_check(session, expression_evaluate_start(&session->scope, text, &operand) &&
                                      operand_address(&session->scope, &operand, address));
}

static bool parse_range(Session *session, const char *text, uint64_t *start, uint64_t *end)
{
    HalfstepSymbol function;
    *start = session->scope.frame ? session->frame.pc - 4 : session_pc(session);
    if (halfstep_symbol_named(session->symbols, text, &function)) {
        *start = function.address;
        text = "";
    }
    if (*text && !scan_address(session, &text, start))
        return false;
    if (*text == ',') {
        text = after_blanks(text + 1);
        bool is_length = *text == '+';
        if (!scan_address(session, &text, end))
            return false;
        *end += is_length ? *start : 0;
    } else if (halfstep_symbol_at(session->symbols, *start, &function) && function.size) {
        *start = function.address;
        *end = *start + function.size;
    } else {
        *end = *start + BYTES_WITHOUT_SYMBOL;
    }
    if (*text)
        return session_fail(session, "unexpected '%s'; a range is START,END or START,+LENGTH", text);
    return *start < *end || session_fail(session, "the range is empty");
}

bool command_disassemble(Session *session, const char *arguments)
{
    bool shows_opcodes = false, shows_source = false;
    for (; *arguments == '/'; arguments = after_blanks(arguments)) {
        for (arguments++; !is_separator(*arguments); arguments++) {
            if (!strchr("rsm", *arguments))
                return session_fail(session, "disassemble takes /r for opcodes and /s for source lines");
            *(*arguments == 'r' ? &shows_opcodes : &shows_source) = true;
        }
    }
    uint64_t start, end = 0;
    if (!parse_range(session, arguments, &start, &end))
        return false;
    Listing listing = listing_at(session, start);
    listing.label_width = label_width(session, end - 2);
    listing.shows_opcodes = shows_opcodes;
    HalfstepLine shown = {.file = ""}, line;
    while (listing.insn.address - (start & ~UINT64_C(1)) < end - start && !caught_signal && !ferror(stdout)) {
        if (shows_source && halfstep_line_at(session->symbols, listing.insn.address, &line) &&
            !is_same_line(&line, &shown)) {
            shown = line;
            show_source(session, &line, 1);
        }
        if (!show_instruction(session, &listing))
            return session_fail(session, "cannot access memory at address 0x%" PRIx64, listing.insn.address);
    }
    return true;
}
