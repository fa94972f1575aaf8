#include "sim/loader/hex_file.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "halfstep/hex.h"

enum { MAX_TEXT_BYTES = 1 << 30, MAX_LOADED_BYTES = 512 << 20, MAX_RUNS = 1 << 22 };
enum { INSPECTED_BYTES = 4096, MAX_RECORD_BYTES = 260, MAX_WORD_BYTES = 64, END_OF_DOS_TEXT = 0x1a };

#define HEX_DIGITS "0123456789abcdefABCDEF"

typedef struct Reader {
    const InputFile *file;
    const char *next, *end; /* a null byte follows the text */
    size_t line;
    HexContents *contents;
    FILE *bytes;
    size_t byte_count;
} Reader;

static bool fail(const Reader *reader, const char *why)
{
    return input_file_fail(reader->file, "line %zu: %s", reader->line, why);
}

static unsigned digit_value(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
}

static void start_reading(Reader *reader, const char *text, size_t size)
{
    reader->next = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    reader->end = text + size;
    reader->line = 1;
}

/* Passes over blanks and Verilog's comments, but stops at one that is never closed. False at the end. */
static bool find_token(Reader *reader)
{
    for (;;) {
        const char *at = reader->next, *after = at;
        if (isspace((unsigned char)*at) || *at == END_OF_DOS_TEXT)
            after = at + 1;
        else if (at[0] == '/' && at[1] == '/')
            after = at + strcspn(at, "\r\n");
        else if (at[0] == '/' && at[1] == '*' && (after = strstr(at + 2, "*/")))
            after += 2;
        if (!after || after == at)
            return at != reader->end;
        for (; reader->next < after; reader->next++)
            reader->line += *reader->next == '\n';
    }
}

static bool ends_token(const Reader *reader, const char *at)
{
    return at == reader->end || isspace((unsigned char)*at) || *at == '/' || *at == END_OF_DOS_TEXT;
}

static bool add_byte(Reader *reader, uint64_t address, uint8_t byte)
{
    HexContents *contents = reader->contents;
    size_t count = contents->run_count;
    if (reader->byte_count == MAX_LOADED_BYTES)
        return fail(reader, "the image is over the limit of 512 MiB");
    if (!count || contents->runs[count - 1].address + contents->runs[count - 1].size != address) {
        if (count == MAX_RUNS)
            return fail(reader, "too many of the records are out of order or apart");
        HexRun *runs =
            count & (count - 1) ? contents->runs : reallocarray(contents->runs, 2 * count + 1, sizeof *runs);
        if (!runs)
            return fail(reader, "the host is out of memory");
        contents->runs = runs;
        runs[contents->run_count++] = (HexRun){address, reader->byte_count, 0, reader->line};
    }
    contents->runs[contents->run_count - 1].size++;
    reader->byte_count++;
    return putc_unlocked(byte, reader->bytes) != EOF || fail(reader, "the host is out of memory");
}

/* ---- Intel HEX and S-records */

static uint64_t big_endian(const uint8_t *bytes, unsigned size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | *bytes++;
    return value;
}

/* In both formats the first byte counts all but `uncounted` of a record's bytes, which add up to `sum`. */
static bool read_record(Reader *reader, uint8_t record[MAX_RECORD_BYTES], unsigned uncounted, uint8_t sum)
{
    const char *text = reader->next;
    size_t digits = strspn(text, HEX_DIGITS);
    if (!ends_token(reader, text + digits))
        return fail(reader, "the record holds a character that is not a hexadecimal digit");
    if (digits < 2 || digits != 2 * (digit_value(text[0]) * 16 + digit_value(text[1]) + uncounted))
        return fail(reader, "the record is not as long as it says");
    for (size_t i = 0; i < digits / 2; i++)
        sum -= record[i] = digit_value(text[2 * i]) * 16 + digit_value(text[2 * i + 1]);
    reader->next += digits;
    return sum == 0 || fail(reader, "the record's checksum is wrong");
}

static bool expect_end(Reader *reader)
{
    return !find_token(reader) || fail(reader, "text follows the final record; load each image by itself");
}

static bool read_intel_hex(Reader *reader)
{
    enum { DATA, END_OF_FILE, SEGMENT_ADDRESS, SEGMENT_START, LINEAR_ADDRESS, LINEAR_START };
    static const unsigned sizes[] = {
        [SEGMENT_ADDRESS] = 2, [SEGMENT_START] = 4, [LINEAR_ADDRESS] = 2, [LINEAR_START] = 4};
    uint32_t base = 0, offset_mask = UINT32_MAX; /* within a segment, addresses wrap */
    for (uint8_t record[MAX_RECORD_BYTES] = {0}; find_token(reader);) {
        if (*reader->next++ != ':')
            return fail(reader, "a record of Intel HEX must start with a colon");
        if (!read_record(reader, record, 5, 0))
            return false;
        unsigned size = record[0], offset = big_endian(record + 1, 2), type = record[3];
        const uint8_t *data = record + 4;
        if (type > LINEAR_START || (type != DATA && size != sizes[type]))
            return fail(reader, "Intel HEX has no record of this type and length");
        if (type == END_OF_FILE)
            return expect_end(reader);
        for (unsigned i = 0; type == DATA && i < size; i++)
            if (!add_byte(reader, base + ((offset + i) & offset_mask), data[i]))
                return false;
        if (type == SEGMENT_ADDRESS || type == LINEAR_ADDRESS) {
            base = big_endian(data, 2) << (type == LINEAR_ADDRESS ? 16 : 4);
            offset_mask = type == LINEAR_ADDRESS ? UINT32_MAX : UINT16_MAX;
        } else if (type != DATA) {
            reader->contents->has_start = true;
            reader->contents->start =
                (big_endian(data, 2) << (type == LINEAR_START ? 16 : 4)) + big_endian(data + 2, 2);
        }
    }
    return input_file_fail(reader->file, "is cut off: it has no end-of-file record");
}

static bool read_s_records(Reader *reader)
{
    /* By type: a header, three of data, none, two counts of the data records, and three start addresses. */
    static const unsigned address_sizes[] = {2, 2, 3, 4, 0, 2, 3, 4, 3, 2};
    enum { HEADER = 0, FIRST_COUNT = 5, FIRST_START = 7 };
    uint64_t data_records = 0;
    unsigned type = HEADER;
    for (uint8_t record[MAX_RECORD_BYTES] = {0}; find_token(reader);) {
        type = reader->next[1] - '0';
        if (toupper((unsigned char)*reader->next) != 'S' || type > 9 || !address_sizes[type])
            return fail(reader, "an S-record must start with S0 to S3, or S5 to S9");
        reader->next += 2;
        if (!read_record(reader, record, 1, 0xff))
            return false;
        unsigned address_size = address_sizes[type];
        if (record[0] <= address_size)
            return fail(reader, "the record is too short for its address");
        uint64_t address = big_endian(record + 1, address_size);
        if (type >= FIRST_START) {
            reader->contents->has_start = true;
            reader->contents->start = address;
            return expect_end(reader);
        }
        if (type >= FIRST_COUNT && address != data_records % (UINT64_C(1) << 8 * address_size))
            return fail(reader, "the count of records is wrong, so some are missing or repeated");
        if (type == HEADER || type >= FIRST_COUNT)
            continue;
        data_records++;
        for (unsigned i = 1 + address_size; i < record[0]; i++)
            if (!add_byte(reader, address++, record[i]))
                return false;
    }
    return type >= FIRST_COUNT ||
           input_file_fail(reader->file, "is cut off: it ends with neither a start address nor a count");
}

/* ---- Verilog hex */

/* Gives the number in little-endian order, and returns how many digits it has, or 0 on failure. */
static unsigned read_number(Reader *reader, uint8_t bytes[MAX_WORD_BYTES])
{
    size_t length = strspn(reader->next, HEX_DIGITS "_");
    const char *end = reader->next + length;
    unsigned digits = 0;
    memset(bytes, 0, MAX_WORD_BYTES);
    if (*end && strchr("xXzZ", *end))
        return fail(reader, "a word holds an unknown digit, x or z");
    for (const char *at = end; at-- > reader->next;) {
        if (*at == '_')
            continue;
        if (digits == 2 * MAX_WORD_BYTES)
            return fail(reader, "a word is wider than the limit of 512 bits");
        bytes[digits / 2] |= digit_value(*at) << 4 * (digits % 2);
        digits++;
    }
    reader->next = end;
    return digits && ends_token(reader, end)
               ? digits
               : fail(reader, "expected a hexadecimal word, an @address or a comment");
}

/* The file does not say how wide its memory is, so the widest word does. */
static unsigned find_word_size(Reader reader)
{
    unsigned size = 1;
    for (uint8_t word[MAX_WORD_BYTES]; find_token(&reader);) {
        bool is_address = *reader.next == '@';
        reader.next += is_address;
        unsigned digits = read_number(&reader, word);
        if (!digits)
            return 0;
        while (!is_address && 2 * size < digits)
            size *= 2;
    }
    return size;
}

static bool read_verilog_hex(Reader *reader)
{
    enum { MAX_ADDRESS_BYTES = 6 };
    static const uint8_t zeros[MAX_WORD_BYTES];
    unsigned word_size = find_word_size(*reader);
    uint64_t address = 0;
    for (uint8_t word[MAX_WORD_BYTES]; word_size && find_token(reader);) {
        bool is_address = *reader->next == '@';
        reader->next += is_address;
        read_number(reader, word);
        if (is_address) {
            if (memcmp(word + MAX_ADDRESS_BYTES, zeros, MAX_WORD_BYTES - MAX_ADDRESS_BYTES) != 0)
                return fail(reader, "the address is beyond the physical address space");
            memcpy(&address, word, sizeof address);
            address *= word_size;
        }
        for (unsigned i = 0; !is_address && i < word_size; i++)
            if (!add_byte(reader, address++, word[i]))
                return false;
    }
    return word_size;
}

/* ---- Telling the formats apart */

typedef bool FormatReader(Reader *reader);

/* Null unless the first token shows the format. */
static FormatReader *find_format(Reader reader)
{
    find_token(&reader);
    const char *at = reader.next;
    size_t digits = *at ? strspn(at + 1, HEX_DIGITS) : 0;
    if (*at == ':' && digits >= 8)
        return read_intel_hex;
    if (toupper((unsigned char)*at) == 'S' && digits >= 9 && isdigit((unsigned char)at[1]))
        return read_s_records;
    return *at == '@' && digits && ends_token(&reader, at + 1 + digits) ? read_verilog_hex : NULL;
}

static bool is_utf16(const char *text)
{
    return strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
}

static bool is_text(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (iscntrl((unsigned char)bytes[i]) && !isspace((unsigned char)bytes[i]) &&
            bytes[i] != END_OF_DOS_TEXT)
            return false;
    return true;
}

static bool has_name_like(const char *path, const char *pattern)
{
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool halfstep_is_hex_image(const char *path)
{
    char error[1], start[INSPECTED_BYTES + 1] = "";
    InputFile file = {.path = path, .error = error, .error_size = sizeof error};
    ssize_t size = input_file_open(&file) ? pread(file.descriptor, start, INSPECTED_BYTES, 0) : 0;
    input_file_close(&file);
    if (size <= 0 || has_name_like(path, "*.bin"))
        return false;
    Reader reader;
    start_reading(&reader, start, size);
    if (has_name_like(path, "*.@(hex|ihex|ihx|srec|mot|s19|s28|s37|mem|memh|vh|vhx|vmem|verilog)"))
        return is_text(start, size) || is_utf16(start);
    return is_text(start, size) && find_format(reader);
}

static bool read_text(const InputFile *file, const char *text, HexContents *contents)
{
    if (is_utf16(text))
        return input_file_fail(file, "is UTF-16; convert it with iconv -f UTF-16 -t UTF-8");
    Reader reader = {
        .file = file, .contents = contents, .bytes = open_memstream(&contents->bytes, &contents->size)};
    if (!reader.bytes)
        return input_file_fail(file, "the host is out of memory");
    start_reading(&reader, text, file->size);
    FormatReader *read_format = find_format(reader);
    bool is_read = (read_format ? read_format : read_verilog_hex)(&reader);
    if (fclose(reader.bytes) != 0)
        return input_file_fail(file, "the host is out of memory");
    return is_read && (contents->run_count || input_file_fail(file, "holds no data to load"));
}

bool hex_file_read(const InputFile *file, HexContents *contents)
{
    *contents = (HexContents){0};
    if (file->size > MAX_TEXT_BYTES)
        return input_file_fail(file, "is too large: the limit for a hex image is 1 GiB of text");
    char *text = calloc(1, file->size + 1);
    bool is_read = text ? input_file_read(file, 0, text, file->size) && read_text(file, text, contents)
                        : input_file_fail(file, "the host is out of memory");
    free(text);
    return is_read;
}

void hex_contents_free(HexContents *contents)
{
    free(contents->bytes);
    free(contents->runs);
}
