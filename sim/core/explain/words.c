/* Numbers, flags and remarks as text, and the padding of columns. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/explain/explanation.h"

/* The product of two double-precision subnormals has some 1550 significant digits. */
enum { MAX_DIGITS = 1700, SHOWN_DIGITS = 22, MAX_COLUMNS = 16, COLUMN_GAP = 2 };

typedef struct Decimal {
    uint8_t digits[MAX_DIGITS]; /* least significant first */
    int count, exponent;        /* of the most significant digit */
} Decimal;

static void multiply(Decimal *decimal, unsigned factor)
{
    unsigned carry = 0;
    for (int i = 0; i < decimal->count; i++, carry /= 10) {
        carry += decimal->digits[i] * factor;
        decimal->digits[i] = carry % 10;
    }
    if (carry && decimal->count < MAX_DIGITS)
        decimal->digits[decimal->count++] = carry;
}

/* Dividing by two is multiplying by five and moving the point. */
static void expand(Decimal *decimal, FpReal real)
{
    for (decimal->count = 0; real.significand; real.significand /= 10)
        decimal->digits[decimal->count++] = real.significand % 10;
    for (int i = 0; i < abs(real.exponent); i++)
        multiply(decimal, real.exponent > 0 ? 2 : 5);
    decimal->exponent = decimal->count - 1 + (real.exponent < 0 ? real.exponent : 0);
}

/* How many digits can be trusted, given that the lowest bit may stand for further ones. */
static int digits_to_show(FpReal real)
{
    int digits = -2;
    for (; real.significand; real.significand /= 10)
        digits++;
    return real.truncated && digits < SHOWN_DIGITS ? digits : SHOWN_DIGITS;
}

const char *format_real(FpReal real, char text[DECIMAL_SIZE])
{
    char *at = text;
    *at++ = real.sign ? '-' : ' ';
    if (!real.significand) {
        snprintf(at, DECIMAL_SIZE - 1, "0");
        return text;
    }
    Decimal decimal;
    expand(&decimal, real);
    int significant = decimal.count, shown = digits_to_show(real);
    while (significant > 1 && decimal.digits[decimal.count - significant] == 0)
        significant--;
    bool is_cut = real.truncated || significant > shown;
    bool is_plain = decimal.exponent >= -5 && decimal.exponent < shown;
    int count = significant < shown ? significant : shown, point = is_plain ? decimal.exponent + 1 : 1;
    for (int i = point < 1 ? point - 1 : 0; i < count || i < point; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = (char)('0' + (i >= 0 && i < count ? decimal.digits[decimal.count - 1 - i] : 0));
    }
    at = stpcpy(at, is_cut ? "..." : "");
    if (!is_plain)
        snprintf(at, DECIMAL_SIZE - (at - text), "e%+03d", decimal.exponent);
    return text;
}

void print_bits(FILE *out, uint64_t bits, unsigned size)
{
    fprintf(out, "0x%0*" PRIx64, 2 * (int)size, bits & value_mask(size));
}

void print_fp_flags(FILE *out, unsigned flags)
{
    for (const char *separator = ""; flags; flags &= flags - 1, separator = ", ")
        fprintf(out, "%s%s", separator, fp_exception_name(lowest_bit(flags)));
}

void add_remark(FILE *out, unsigned *count, const char *format, ...)
{
    fputs((*count)++ ? "; " : "\t", out);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
}

void remark_on_nan(const Explanation *explanation, unsigned index, const FpNanChoice *nan, unsigned *count)
{
    static const char *const reasons[] = {
        [FP_NAN_IS_THE_ONLY_ONE] = "is the only NaN",
        [FP_NAN_IS_SIGNALLING] = "wins: a signalling NaN beats a quiet one",
        [FP_NAN_COMES_FIRST] = "wins as the first NaN",
    };
    bool is_first_signalling = nan->reason == FP_NAN_COMES_FIRST && nan->quietened;
    LaneSource winner = {.name = "the product"};
    if (nan->position != FP_INTERMEDIATE)
        winner = source_of(explanation, index, nan->position,
                           explanation->event_log->calculations[index].call.operand_count);
    bool is_extremum = explanation->event_log->calculations[index].call.operation == FP_OP_EXTREMUM;
    if (!is_extremum || nan->reason != FP_NAN_IS_THE_ONLY_ONE)
        add_remark(explanation->out, count, "%s %s", winner.name,
                   is_first_signalling ? "wins as the first signalling NaN" : reasons[nan->reason]);
    if (nan->replaced_by_default)
        add_remark(explanation->out, count, "DN gives the default NaN");
    else if (nan->quietened)
        add_remark(explanation->out, count, "quietened");
}

void remark_on_flags(FILE *out, unsigned flags, unsigned *count)
{
    if (flags)
        add_remark(out, count, "raises ");
    print_fp_flags(out, flags);
}

static const char *next_row(const char *row)
{
    const char *end = strchrnul(row, '\n');
    return end + (*end != '\0');
}

static bool has_cells(const char *row)
{
    return row[strcspn(row, "\t\n")] == '\t';
}

/* The last cell of a row takes what room it likes. */
static void measure_columns(const char *row, int widths[MAX_COLUMNS])
{
    memset(widths, 0, MAX_COLUMNS * sizeof *widths);
    for (; has_cells(row); row = next_row(row)) {
        const char *cell = row;
        for (unsigned column = 0; has_cells(cell) && column < MAX_COLUMNS; column++) {
            int width = (int)strcspn(cell, "\t");
            if (width && width + COLUMN_GAP > widths[column])
                widths[column] = width + COLUMN_GAP;
            cell += width + 1;
        }
    }
}

char *align_columns(const char *text)
{
    char *aligned = NULL;
    size_t size;
    FILE *out = open_memstream(&aligned, &size);
    if (!out)
        return NULL;
    int widths[MAX_COLUMNS];
    for (bool in_table = false; *text && strcmp(text, "\n") != 0; text = next_row(text)) {
        if (!in_table)
            measure_columns(text, widths);
        in_table = has_cells(text);
        for (unsigned column = 0; has_cells(text) && column < MAX_COLUMNS; column++) {
            int width = (int)strcspn(text, "\t");
            bool ends_row = text[width + 1] == '\n';
            fprintf(out, "%-*.*s", ends_row ? 0 : widths[column], width, text);
            text += width + 1;
        }
        fprintf(out, "%.*s\n", (int)strcspn(text, "\n"), text);
    }
    fclose(out);
    return aligned;
}
