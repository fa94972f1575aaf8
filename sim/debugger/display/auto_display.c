#include "sim/debugger/display/auto_display.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/debugger/expr/expression.h"
#include "sim/debugger/expr/value_print.h"

void remove_display(AutoDisplayList *displays, AutoDisplay *display)
{
    free(display->expression);
    memmove(display, display + 1, (displays->items + --displays->count - display) * sizeof *display);
}

void print_display_title(const AutoDisplay *display)
{
    Format format = display->format;
    printf("%d: ", display->number);
    if (is_for_memory(format))
        printf("x/%" PRIu64 "%c%.*s ", format.count, format.letter, !strchr("si", format.letter),
               &UNIT_LETTERS[__builtin_ctz(format.unit)]);
    else if (format.letter)
        printf("/%c ", format.letter);
    fputs(display->expression, stdout);
}

void show_display(const Output *output, Inferior *inferior, const AutoDisplay *display)
{
    Scope *scope = &inferior->scope;
    Value value;
    uint64_t address;
    if (!expression_evaluate(scope, display->expression, &value))
        return;
    print_display_title(display);
    fputs(is_for_memory(display->format) ? "\n" : " = ", stdout);
    if (!is_for_memory(display->format)) {
        value_print(stdout, scope, &value, display->format.letter);
        putchar('\n');
    } else if (!expression_evaluate_address(scope, display->expression, &address) ||
               !examine(output, inferior, display->format, &address)) {
        printf("<error: %s>\n", scope->error);
    }
}

void show_displays(const Output *output, Inferior *inferior, const AutoDisplayList *displays)
{
    for (unsigned i = 0; i < displays->count; i++)
        show_display(output, inferior, &displays->items[i]);
}
