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
    uint64_t name = ((Two)(text | (letters & 0x20)))[0] & ~(UINT64_MAX << 8 * length);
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
    access->unknown = 0;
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

/* The mode seldom changes, so it is parsed again only when the first eight characters of its text do. */
typedef struct ModeCache {
    uint64_t text;
    TraceMode mode;
} ModeCache;

static inline TraceMode cached_mode(ModeCache *cache, const char *text)
{
    if (peek_bytes(text) != cache->text)
        *cache = (ModeCache){peek_bytes(text), parse_tarmac_mode(text)};
    return cache->mode;
}

/* "T (7) 002109c8 d11183ff O EL3h_s : SUB sp,sp,#0x460" */
static inline bool parse_usual_instruction(const char *p, ModeCache *modes, TraceInstruction *instruction)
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
    if (p[0] != ' ' || p[1] == '\n' || p[2] != ' ')
        return false;
    instruction->mode = cached_mode(modes, p + 3);
    if (p[1] == 'O' || p[1] == 'A') {
        instruction->isa = p[1] == 'O' ? HALFSTEP_A64 : HALFSTEP_A32;
        return digits == 8;
    }
    instruction->isa = HALFSTEP_T32;
    return p[1] == 'T' &&
           (digits == 4 ? !starts_wide_t32(opcode) : digits == 8 && starts_wide_t32(opcode >> 16));
}

/* Adds the line, whose newline is at `end`, to the step. RECORD_OTHER if it is not one of the three. */
static inline RecordKind take_usual_record(const char *line, const char *end, uint64_t number,
                                           ModeCache *modes, TraceStep *step)
{
    const char *p = skip_digits(line);
    if (p == line)
        return RECORD_OTHER;
    uint64_t kind = peek_bytes(p) << 8;
    if (kind == peek_bytes(" clk R ") << 8) {
        TraceWrite *write = &step->writes[step->write_count];
        if (step->write_count == MAX_TRACE_WRITES ||
            !parse_usual_register(p + 7, end - (end[-1] == '\r'), write))
            return RECORD_OTHER;
        write->line = number;
        step->write_count++;
        return RECORD_REGISTER;
    }
    if (kind << 8 == peek_bytes(" clk I  ") << 16 && parse_usual_instruction(p + 6, modes, &step->next)) {
        step->next.line = step->next.opcode_line = number;
        return RECORD_INSTRUCTION;
    }
    TraceAccess *access = &step->accesses[step->access_count];
    if (kind << 8 != peek_bytes(" clk M  ") << 16 || step->access_count == MAX_TRACE_ACCESSES ||
        !parse_usual_access(p + 6, end - (end[-1] == '\r'), access))
        return RECORD_OTHER;
    access->line = number;
    step->access_count++;
    return RECORD_ACCESS;
}
