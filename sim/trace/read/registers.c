#include "sim/trace/read/registers.h"

#include <stdio.h>

static bool found(RegisterPart *part, uint64_t id, unsigned offset, unsigned size, bool clears_rest)
{
    *part = (RegisterPart){(int)id, offset, size, clears_rest, 0};
    return true;
}

static bool find_numbered_a64(char letter, uint64_t n, RegisterPart *part)
{
    switch (letter) {
    case 'x':
    case 'e': return n < 31 && found(part, n, 0, 8, false);
    case 'w': return n < 31 && found(part, n, 0, 4, true);
    case 'v':
    case 'q':
    case 'z': return n < 32 && found(part, HALFSTEP_V0 + n, 0, 16, false);
    case 'd': return n < 32 && found(part, HALFSTEP_V0 + n, 0, 8, true);
    case 's': return n < 32 && found(part, HALFSTEP_V0 + n, 0, 4, true);
    case 'h': return n < 32 && found(part, HALFSTEP_V0 + n, 0, 2, true);
    case 'b': return n < 32 && found(part, HALFSTEP_V0 + n, 0, 1, true);
    default: return false;
    }
}

static bool find_numbered_aarch32(char letter, uint64_t n, RegisterPart *part)
{
    switch (letter) {
    case 'r': return n < 16 && found(part, n == 15 ? HALFSTEP_PC : n, 0, 4, false);
    case 'v':
    case 'q': return n < 16 && found(part, HALFSTEP_V0 + n, 0, 16, false);
    case 'd': return n < 32 && found(part, HALFSTEP_V0 + n / 2, n % 2 * 8, 8, false);
    case 's': return n < 32 && found(part, HALFSTEP_V0 + n / 4, n % 4 * 4, 4, false);
    default: return false;
    }
}

bool find_core_register(Word name, bool aarch32, RegisterPart *part)
{
    if (name.length < 2)
        return false;
    if (name.length <= 3 && is_digit(name.text[1]) && is_digit(name.text[name.length - 1])) {
        unsigned n = name.text[1] - '0';
        if (name.length == 3)
            n = 10 * n + (name.text[2] - '0');
        char letter = lower(name.text[0]);
        return aarch32 ? find_numbered_aarch32(letter, n, part) : find_numbered_a64(letter, n, part);
    }
    unsigned width = aarch32 ? 4 : 8;
    if (word_is(name, "cpsr") || word_is(name, "psr") || word_is(name, "pstate"))
        return found(part, HALFSTEP_PSTATE, 0, 4, false);
    if (word_is(name, "sp"))
        return found(part, aarch32 ? 13 : HALFSTEP_SP, 0, width, false);
    if (word_is(name, "lr"))
        return found(part, aarch32 ? 14 : 30, 0, width, false);
    if (word_is(name, "pc"))
        return found(part, HALFSTEP_PC, 0, width, false);
    if (word_is(name, "fpsr"))
        return found(part, HALFSTEP_FPSR, 0, 4, false);
    if (word_is(name, "fpcr"))
        return found(part, HALFSTEP_FPCR, 0, 4, false);
    if (word_is(name, "fpscr"))
        return found(part, HALFSTEP_FPSCR, 0, 4, false);
    if (!word_is(name, "nzcv") && !word_is(name, "apsr"))
        return false;
    *part = (RegisterPart){HALFSTEP_PSTATE, 0, 4, false,
                           aarch32 && word_is(name, "apsr") ? PSTATE_APSR : PSTATE_NZCV};
    return true;
}

const char *bank_of_mode(unsigned mode)
{
    static const char *const banks[16] = {
        [1] = "fiq", [2] = "irq", [3] = "svc", [6] = "mon", [7] = "abt", [10] = "hyp", [11] = "und"};
    return banks[mode & 15] ? banks[mode & 15] : "usr";
}

const char *bank_of_register(int number, unsigned mode)
{
    bool is_shared = (number < 13 && mode != MODE_FIQ) || (number == 14 && mode == MODE_HYP);
    return is_shared ? "usr" : bank_of_mode(mode);
}

const char *name_mode(char name[MODE_NAME_BYTES], unsigned mode)
{
    if (mode & PSTATE_AARCH32)
        snprintf(name, MODE_NAME_BYTES, "%s", mode == MODE_SYS ? "sys" : bank_of_mode(mode));
    else
        snprintf(name, MODE_NAME_BYTES, "EL%u%c", mode / 4 % 4, mode & 1 ? 'h' : 't');
    return name;
}

void name_banked_register(char name[16], int number, const char *bank)
{
    if (number < 13)
        snprintf(name, 16, "r%d_%s", number, bank);
    else
        snprintf(name, 16, "%s_%s", number == 13 ? "sp" : "lr", bank);
}
