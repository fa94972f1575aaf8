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

/* Whether the text starts with `count` digits, from 1 to 16. Knowing the count spares waiting for it. */
static inline bool has_digits(const char *p, unsigned count, uint64_t *value)
{
    unsigned found = members(pack_hex(peek_sixteen(p), value));
    *value >>= 64 - 4 * count;
    return (uint16_t)(~found << (16 - count)) == 0;
}

/* Whether the rest of the line is `count` digits, which may be in two equal groups. Stores 16 bytes. */
static inline __attribute__((always_inline)) bool is_usual_value(const char *p, const char *end,
                                                                 unsigned count, void *bytes)
{
    uint64_t low = 0, high = 0;
    unsigned half = count / 2;
    bool is_split = end - p == count + 1 && p[half] == '_', is_right;
    if (end - p != count + is_split)
        return false;
    if (count <= 16 && !is_split)
        is_right = has_digits(p, count, &low);
    else
        is_right = has_digits(p, half, &high) && has_digits(end - half, half, &low);
    if (count <= 16 && is_split) {
        low |= high << 4 * half;
        high = 0;
    }
    memcpy(bytes, &low, 8);
    memcpy((char *)bytes + 8, &high, 8);
    return is_right;
}

/* "X0 0000000000000001" */
static inline bool parse_usual_register(const char *p, const char *end, TraceWrite *write)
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
    p += length + 1;
    if (end - p == 8)
        return is_usual_value(p, end, 8, &write->value);
    if (end - p < 32)
        return is_usual_value(p, end, 16, &write->value);
    return (char)name == 'q' && is_usual_value(p, end, 32, &write->value);
}

/* "R8 000ffae0:0000000ffae0 00000000_000ffb00" */
static inline bool parse_usual_access(const char *p, const char *end, TraceAccess *access)
{
    unsigned size = p[1] - '0';
    if ((*p != 'R' && *p != 'W') || size - 1 >= 8 || p[2] != ' ')
        return false;
    access->is_write = *p == 'W';
    access->is_device = false;
    access->accessed = access->given = (uint16_t)((1u << size) - 1);
    p += 3;
    if (!take_hex_group(&p, &access->address) || !take_exactly(&p, ":") ||
        !take_hex_group(&p, &access->physical) || !take_exactly(&p, " "))
        return false;
    return size == 8 ? is_usual_value(p, end, 16, access->bytes)
                     : is_usual_value(p, end, 2 * size, access->bytes);
}

/* Returns the opcode's count of digits. Mostly both have eight, and are read at once. */
static inline unsigned take_address_and_opcode(const char **p, uint64_t *address, uint64_t *opcode)
{
    typedef uint64_t Two __attribute__((vector_size(16)));
    uint64_t both;
    if ((*p)[8] == ' ' &&
        members(pack_hex((Sixteen)(Two){peek_bytes(*p), peek_bytes(*p + 9)}, &both)) == 0xffff) {
        *address = both >> 32;
        *opcode = (uint32_t)both;
        *p += 17;
        return 8;
    }
    return take_hex_group(p, address) && take_exactly(p, " ") ? take_hex_group(p, opcode) : 0;
}

/* "T (7) 002109c8 d11183ff O EL3h_s : SUB sp,sp,#0x460" */
static inline bool parse_usual_instruction(const char *p, TraceInstruction *instruction)
{
    instruction->skipped = *p == 'S';
    if ((*p != 'T' && *p != 'S') || p[1] != ' ' || p[2] != '(' || !is_digit(p[3]))
        return false;
    p = skip_digits(p + 3);
    uint64_t opcode;
    unsigned digits =
        take_exactly(&p, ") ") ? take_address_and_opcode(&p, &instruction->address, &opcode) : 0;
    if (!digits)
        return false;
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

/* RECORD_OTHER if the line, whose newline is at `end`, is not one of the three. An instruction is written
 * straight to `instruction`. */
static inline RecordKind parse_usual_record(const char *line, const char *end, TarmacRecord *record,
                                            TraceInstruction *instruction)
{
    const char *p = skip_digits(line);
    if (p == line || !take_exactly(&p, " clk "))
        return RECORD_OTHER;
    end -= end[-1] == '\r';
    if (take_exactly(&p, "R "))
        return parse_usual_register(p, end, record->write) ? RECORD_REGISTER : RECORD_OTHER;
    if (*p == 'I')
        return parse_usual_instruction(p + 1, instruction) ? RECORD_INSTRUCTION : RECORD_OTHER;
    return *p == 'M' && parse_usual_access(p + 1, end, record->access) ? RECORD_ACCESS : RECORD_OTHER;
}
