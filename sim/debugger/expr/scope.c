#include "sim/debugger/expr/scope.h"

#include <stdarg.h>
#include <stdio.h>

bool scope_fail(Scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(scope->error, sizeof scope->error, format, arguments);
    va_end(arguments);
    return false;
}
