#include "sim/trace/read/tarmac_effects.h"

typedef struct Digits {
    Bits value, absent, unknown; /* the last two have the bits written as '-' and as 'x' */
    size_t count;
} Digits;

bool is_time_unit(Word word)
{
    if (word.length == 3)
        return word_is(word, "clk") || word_is(word, "tic") || word_is(word, "cyc");
    return word.length == 2 && lower(word.text[1]) == 's' && word.text[0] &&
           strchr("cnpuf", lower(word.text[0]));
}

static bool is_value_character(char c)
{
    return hex_digit(c) != NOT_HEX || c == '-' || lower(c) == 'x';
}

/* A blank continues a value only before a group of 8 or 16 digits; anything else there is a remark. */
static bool starts_digit_group(const char *p)
{
    size_t length = 0;
    while (is_value_character(p[length]))
        length++;
    return (length == 8 || length == 16) && (is_separator(p[length]) || p[length] == '_');
}

static inline void append_digits(Digits *digits, unsigned count, uint64_t value, unsigned absent,
                                 unsigned unknown)
{
    digits->value = digits->value << 4 * count | value;
    digits->absent = digits->absent << 4 * count | absent;
    digits->unknown = digits->unknown << 4 * count | unknown;
    digits->count += count;
}

/* Keeps the low 128 bits. */
static const char *take_digits(const char *p, Digits *digits)
{
    *digits = (Digits){0};
    if (starts_with(p, "0x") && hex_digit(p[2]) != NOT_HEX && !starts_digit_group(p))
        p += 2;
    for (;;) {
        uint64_t group;
        unsigned count = take_hex_group(&p, &group);
        append_digits(digits, count, group, 0, 0);
        if (*p == '\n')
            return digits->count ? NULL : "the value is missing";
        if (take_character(&p, '-'))
            append_digits(digits, 1, 0, 15, 0);
        else if (take_character(&p, 'x') || take_character(&p, 'X'))
            append_digits(digits, 1, 0, 0, 15);
        else if (*p == '_' || *p == ':')
            p++;
        else if (is_blank(*p) && starts_digit_group(skip_blanks(p)))
            p = skip_blanks(p);
        else if (hex_digit(*p) == NOT_HEX)
            break;
    }
    if (!is_separator(*p) || !digits->count)
        return "the value is not hexadecimal";
    for (p = skip_blanks(p); *p != '\n';)
        if (is_time_unit(take_word(&p)))
            return "two lines have run together";
    return NULL;
}

static bool append_to_name(const char **p, TraceWrite *write)
{
    const char *start = *p, *at = start;
    unsigned length = write->name_length;
    for (; is_letter(*at) || is_digit(*at) || *at == '_' || *at == '.'; at++)
        if (length < MAX_NAME_BYTES - 2)
            write->name[length++] = lower(*at);
    write->name[length] = '\0';
    write->name_length = (uint8_t)length;
    *p = at;
    return at != start;
}

static bool take_bit_range(const char **p, uint64_t *high, uint64_t *low)
{
    return take_decimal(p, high) && take_character(p, ':') && take_decimal(p, low) &&
           take_character(p, '>') && *low <= *high;
}

static Bits shifted_up(Bits value, uint64_t count)
{
    return count < 128 ? value << count : 0;
}

/* A general or vector register's value may be short, as zero often is, but not longer than the register. */
static bool is_too_long(const TraceWrite *write, size_t digits)
{
    char letter = write->name[0];
    if (digits <= 8 || write->name_length > 3 || !is_digit(write->name[1]))
        return false;
    return letter == 'q' || letter == 'v' ? digits > 32 : digits > 16 && strchr("xwerds", letter);
}

const char *parse_tarmac_register(const char *p, TraceWrite *write)
{
    write->name_length = 0;
    memset(write->name, 0, 8);
    if (!append_to_name(&p, write))
        return "the register's name is missing";
    p = skip_blanks(p);
    if (*p == '(') {
        p++;
        write->name[write->name_length++] = '_';
        if (!append_to_name(&p, write) || *p != ')')
            return "the register's bank is not a name in brackets";
        p = skip_blanks(p + 1);
    }
    uint64_t high = 127, low = 0;
    if (take_character(&p, '<') && !take_bit_range(&p, &high, &low))
        return "the range of bits is not <HIGH:LOW>";
    Digits digits;
    const char *why = take_digits(skip_blanks(p), &digits);
    if (why)
        return why;
    if (is_too_long(write, digits.count))
        return "the value has more digits than the register";
    write->value = digits.value;
    write->unknown = digits.unknown;
    write->given = ~(digits.absent | digits.unknown);
    if (digits.count < 32 && !write->value && ~write->given && !(write->given << (128 - 4 * digits.count)))
        write->given = 0; /* there is no digit to extend with zeros */
    if (high != 127 || low != 0) {
        Bits range = high < 127 ? ((Bits)2 << high) - 1 : ~(Bits)0;
        write->value = shifted_up(write->value, low) & range;
        write->given = shifted_up(write->given, low) & range;
        write->unknown = shifted_up(write->unknown, low) & range;
    }
    return NULL;
}

bool take_tarmac_address(const char **p, uint64_t *address, uint64_t *physical)
{
    size_t count = take_hex(p, address);
    *physical = *address;
    if (count == 0 || count > 16)
        return false;
    if (**p == ':') {
        ++*p;
        if (!take_hex(p, physical))
            return false;
        if (**p == '_' || **p == ',')
            *p = skip_word(*p);
    }
    if (!is_separator(**p))
        return false;
    *p = skip_blanks(*p);
    return true;
}

const char *parse_tarmac_access(const char *p, unsigned size, bool in_memory_order, TraceAccess *access)
{
    if ((lower(*p) == 'x' && is_blank(p[1])) ||
        *p == '(') /* an exclusive, or the instruction's serial number */
        take_word(&p);
    access->accessed = access->given = access->unknown = 0;
    access->is_device = false;
    if (starts_with(p, "transfer")) /* to a coprocessor */
        return NULL;
    if (!take_tarmac_address(&p, &access->address, &access->physical))
        return "the address is not hexadecimal";
    if (starts_with(p, "(aborted)"))
        return NULL;
    Digits digits;
    const char *why = take_digits(p, &digits);
    if (why)
        return why;
    if (digits.value > byte_mask(size) || digits.count > 32)
        return "the value is wider than the access";
    access->accessed = access->given = (uint16_t)((1u << size) - 1);
    memcpy(access->bytes, &digits.value, sizeof access->bytes);
    Bits doubtful = digits.absent | digits.unknown;
    bool is_all_dashes =
        digits.absent == byte_mask(size); /* which says only that the value is not to be had */
    for (unsigned i = 0; i < size && (doubtful || in_memory_order); i++) {
        unsigned shift = 8 * (in_memory_order ? size - 1 - i : i);
        access->bytes[i] = (uint8_t)(digits.value >> shift);
        if ((uint8_t)(doubtful >> shift))
            access->given &= ~(1u << i);
        if ((uint8_t)(digits.unknown >> shift))
            access->unknown |= 1u << i;
        else if ((uint8_t)(digits.absent >> shift) == 0xff && !is_all_dashes)
            access->accessed &= ~(1u << i);
    }
    return NULL;
}

static void parse_diagram_attributes(const char *p, DiagramState *diagram, TraceAccess *access)
{
    Word place = take_word(&p), type = take_word(&p);
    const char *colon = memchr(place.text, ':', place.length), *digits = colon ? colon + 1 : place.text;
    if (take_hex(&digits, &access->physical) < 8 || (access->physical ^ access->address) & 0xfff)
        access->physical = access->address;
    diagram->has_normal_memory |= word_is(type, "nm");
    access->is_device = diagram->has_normal_memory && (word_is(type, "dv") || word_is(type, "so") ||
                                                       starts_with(type.text, "ng") || word_is(type, "gre"));
}

const char *parse_tarmac_diagram(const char *p, DiagramState *diagram, TraceAccess *access)
{
    *access = (TraceAccess){.is_write = diagram->is_write};
    if (!take_tarmac_address(&p, &access->address, &access->physical))
        return "the address is not hexadecimal";
    for (unsigned i = 16; i-- > 0; p = skip_blanks(p + 2)) {
        if (*p == '\n')
            return "fewer than 16 bytes are drawn";
        if (hex_digit(p[0]) != NOT_HEX && hex_digit(p[1]) != NOT_HEX) {
            access->bytes[i] = (uint8_t)(hex_digit(p[0]) << 4 | hex_digit(p[1]));
            access->given |= 1u << i;
        } else if (starts_with(p, "..")) {
            continue;
        } else if (!starts_with(p, "##") && !(is_value_character(p[0]) && is_value_character(p[1]))) {
            return "a byte is not two hexadecimal digits, \"..\" or \"##\"";
        } else if (lower(p[0]) == 'x' || lower(p[1]) == 'x') {
            access->unknown |= 1u << i;
        }
        access->accessed |= 1u << i;
    }
    parse_diagram_attributes(p, diagram, access);
    return NULL;
}
