/* The set command, and variables of the user's own. */
#include <ctype.h>
#include <string.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/expression.h"
#include "sim/debugger/names.h"

/* Whether the text starts like "$total =", and that is no register. */
static bool user_variable_assigned(const Session *session, const char *text, char name[USER_NAME_SIZE])
{
    HalfstepRegister reg;
    size_t length = *text == '$' && !isdigit((unsigned char)text[1]) ? name_length(text + 1) : 0;
    const char *after = after_blanks(text + (length ? 1 + length : 0));
    snprintf(name, USER_NAME_SIZE, "%.*s", (int)length, length ? text + 1 : "");
    /* A register of the other execution state is a mistake, not a new variable. */
    bool looks_like_register =
        length > 1 && strchr("xwrvqdshb", *name) && !name[1 + strspn(name + 1, "0123456789")];
    return length && after[0] == '=' && after[1] != '=' && length < USER_NAME_SIZE && !looks_like_register &&
           strcmp(name, "steps") != 0 && !halfstep_find_register(session->machine, name, &reg);
}

static bool assign_user_variable(Session *session, const char *name, const char *text, Operand *value)
{
    Scope *scope = &session->scope;
    const UserVariable *known = find_user_variable(scope, name);
    size_t index = known ? (size_t)(known - session->user_variables) : scope->user_variable_count;
    if (index == MAX_USER_VARIABLES)
        return session_fail(session, "there can be at most %d variables of your own", MAX_USER_VARIABLES);
    if (!session_evaluate(session, text, value) || !session_check(session, operand_settle(scope, value)))
        return false;
    snprintf(session->user_variables[index].name, USER_NAME_SIZE, "%s", name);
    session->user_variables[index].value = *value;
    scope->user_variable_count += !known;
    return true;
}

bool session_assign(Session *session, const char *text, Operand *target)
{
    Scope *scope = &session->scope;
    char name[USER_NAME_SIZE];
    if (user_variable_assigned(session, text = after_blanks(text), name))
        return assign_user_variable(session, name, strchr(text, '=') + 1, target);
    if (!session_check(session, expression_evaluate_start(scope, &text, target)))
        return false;
    if (*text != '=')
        return session_fail(session, "usage: set TARGET = VALUE");
    if (!session_check(session, expression_assign(scope, target, text + 1)))
        return false;
    session->passed_step = HALFSTEP_FOREVER;
    viewer_follow(session->viewer, session->machine, session->symbols);
    return true;
}

bool is_assignment(Session *session, const char *text)
{
    char name[USER_NAME_SIZE];
    Operand target;
    return user_variable_assigned(session, text, name) ||
           (expression_evaluate_start(&session->scope, &text, &target) && *text == '=');
}

bool command_set(Session *session, const char *text)
{
    /* GDB scripts start with settings that have no meaning here. */
    static const char *const settings[] = {"pagination ", "confirm ", "height ", "width ",
                                           "print ",      "verbose ", NULL};
    Operand target;
    for (const char *const *setting = settings; *setting; setting++)
        if (starts_with(text, *setting) && !strchr(text, '='))
            return true;
    if ((starts_with(text, "var ") || starts_with(text, "variable ")) &&
        *after_blanks(after_word(text)) != '=')
        text = after_word(text);
    return session_assign(session, text, &target);
}
