#include "sim/debugger/display/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/debugger/display/addresses.h"
#include "sim/debugger/display/disassembly.h"
#include "sim/debugger/expr/value_print.h"
#include "sim/frontend/streams.h"

bool is_for_memory(Format format)
{
    return format.count || format.unit || format.letter == 's' || format.letter == 'i';
}

Format complete_format(const Scope *scope, Format format, Format last)
{
    if (!format.letter)
        format.letter = last.letter && !(format.unit && strchr("si", last.letter)) ? last.letter : 'x';
    if (!format.unit && (format.letter == 'a' || format.letter == 'c'))
        format.unit = format.letter == 'a' ? pointer_size(scope) : 1;
    if (!format.unit)
        format.unit = last.unit > (format.letter == 'f') ? last.unit : 4;
    format.count += !format.count;
    return format;
}

static bool examine_instructions(const Output *output, Inferior *inferior, uint64_t count, uint64_t *address)
{
    Disassembly disassembly = disassembly_at(inferior, *address);
    while (count && !caught_signal && !ferror(stdout) && show_instruction(output, inferior, &disassembly))
        count--;
    *address = disassembly.insn.address;
    return count == 0 || caught_signal;
}

static bool examine_items(const Output *output, Inferior *inferior, Format format, uint64_t *address)
{
    unsigned per_line = strchr("s", format.letter) ? 1 : format.unit == 8 ? 2 : format.unit == 4 ? 4 : 8;
    char letter = format.letter == 'x' ? 'z' : format.letter;
    for (uint64_t i = 0; i < format.count && !caught_signal && !ferror(stdout); i++) {
        uint64_t bits = 0;
        if (!halfstep_read_memory(inferior->machine, *address, &bits, letter == 's' ? 1 : format.unit)) {
            fputs(i ? "\n" : "", stdout);
            return false;
        }
        if (i % per_line == 0) {
            fputs(i ? "\n" : "", stdout);
            print_address(output, inferior->symbols, *address);
            putchar(':');
        }
        putchar('\t');
        Value item = value_from_bits(type_of_number((ValueType){VALUE_UNSIGNED, format.unit}), bits);
        if (letter != 's')
            value_print(stdout, &inferior->scope, &item, letter);
        *address +=
            letter == 's' ? print_string_at(stdout, inferior->machine, *address, SIZE_MAX) : format.unit;
    }
    putchar('\n');
    return true;
}

bool examine(const Output *output, Inferior *inferior, Format format, uint64_t *address)
{
    bool is_whole = format.letter == 'i' ? examine_instructions(output, inferior, format.count, address)
                                         : examine_items(output, inferior, format, address);
    return is_whole || scope_fail(&inferior->scope, "cannot access memory at address 0x%" PRIx64, *address);
}
