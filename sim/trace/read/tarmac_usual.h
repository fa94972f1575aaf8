/* The three records that make up nearly all of a long trace, exactly as Fast Models and halfstep write them.
 * This only saves time: each function gives up on anything out of the ordinary, for the full parser to take.
 */
#pragma once

#include "sim/trace/read/tarmac_record.h"

static inline bool take_exactly(const char **p, const char *text)
{
    if (memcmp(*p, text, strlen(text)) != 0)
        return false;
    *p += strlen(text);
    return true;
}

/* A value of up to 16 digits, of twice that, or in two groups, which ends the line. Returns the count, or 0.
 */
static inline __attribute__((always_inline)) unsigned take_usual_value(const char *p, Bits *value)
{
    uint64_t high, low;
    unsigned count = take_hex_group(&p, &high), more;
    *value = high;
    if (*p != '\n') {
        p += *p == '_';
        more = take_hex_group(&p, &low);
        *value = *value << 4 * more | low;
        count += more;
    }
    return *p == '\n' || (*p == '\r' && p[1] == '\n') ? count : 0;
}

/* "X0 0000000000000001" */
static inline bool parse_usual_register(const char *p, TraceWrite *write)
{
    Sixteen text = peek_sixteen(p), letters = those_between(text | 0x20, 'a', 'z');
    unsigned length = count_leading(letters | those_between(text, '0', '9') | (text == '_'));
    if (length < 2 || length > 7 || p[length] != ' ' || (length == 2 && !is_digit(p[1])))
        return false;
    text |= letters & 0x20;
    uint64_t name = peek_bytes((const char *)&text) & ~(UINT64_MAX << 8 * length);
    memcpy(write->name, &name, sizeof name);
    write->name_length = (uint8_t)length;
    write->given = ~(Bits)0;
    write->unknown = 0;
    unsigned digits = take_usual_value(p + length + 1, &write->value);
    return digits == 8 || digits == 16 || (digits == 32 && (char)name == 'q');
}

/* "R8 000ffae0:0000000ffae0 00000000_000ffb00" */
static inline bool parse_usual_access(const char *p, TraceAccess *access)
{
    unsigned size = p[1] - '0';
    if ((*p != 'R' && *p != 'W') || size - 1 >= 8 || p[2] != ' ')
        return false;
    access->is_write = *p == 'W';
    access->is_device = false;
    access->accessed = access->given = (uint16_t)((1u << size) - 1);
    p += 3;
    Bits value;
    if (!take_hex_group(&p, &access->address) || !take_exactly(&p, ":") ||
        !take_hex_group(&p, &access->physical) || !take_exactly(&p, " ") ||
        take_usual_value(p, &value) != 2 * size)
        return false;
    memcpy(access->bytes, &value, sizeof value);
    return true;
}

/* "T (7) 002109c8 d11183ff O EL3h_s : SUB sp,sp,#0x460" */
static inline bool parse_usual_instruction(const char *p, TraceInstruction *instruction)
{
    instruction->skipped = *p == 'S';
    if ((*p != 'T' && *p != 'S') || p[1] != ' ' || p[2] != '(' || !is_digit(p[3]))
        return false;
    p = skip_digits(p + 3);
    if (!take_exactly(&p, ") ") || !take_hex_group(&p, &instruction->address) || !take_exactly(&p, " "))
        return false;
    uint64_t opcode;
    unsigned digits = take_hex_group(&p, &opcode);
    instruction->physical = instruction->address;
    instruction->opcode = (uint32_t)opcode;
    instruction->size = (uint8_t)(digits / 2);
    instruction->isa = p[1] == 'O' ? HALFSTEP_A64 : p[1] == 'A' ? HALFSTEP_A32 : HALFSTEP_T32;
    if (p[0] != ' ' || p[1] != "OAT"[instruction->isa] || p[2] != ' ')
        return false;
    return instruction->isa != HALFSTEP_T32 ? digits == 8
           : digits == 4                    ? opcode < 0xe800
                                            : digits == 8 && opcode >= 0xe8000000;
}

/* RECORD_OTHER if the line is not one of the three. An instruction is written straight to `instruction`. */
static inline RecordKind parse_usual_record(const char *line, TarmacRecord *record,
                                            TraceInstruction *instruction)
{
    const char *p = skip_digits(line);
    if (p == line || !take_exactly(&p, " clk "))
        return RECORD_OTHER;
    if (take_exactly(&p, "R "))
        return parse_usual_register(p, record->write) ? RECORD_REGISTER : RECORD_OTHER;
    if (*p == 'I')
        return parse_usual_instruction(p + 1, instruction) ? RECORD_INSTRUCTION : RECORD_OTHER;
    return *p == 'M' && parse_usual_access(p + 1, record->access) ? RECORD_ACCESS : RECORD_OTHER;
}
