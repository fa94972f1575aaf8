#include "sim/trace/findings/ignore.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char too_many[] = "makes more than 64 of its kind";

static bool take_address(const char **p, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(*p, &end, starts_with(*p, "0x") ? 16 : 10);
    bool valid = is_digit(**p) && errno == 0;
    *p = end;
    return valid;
}

/* Each of these returns null, or why it cannot. */
static const char *add_range(RangeList *list, const char *text)
{
    static const char malformed[] = "is not ADDRESS, FIRST-LAST or BASE:SIZE";
    AddressRange range;
    if (!take_address(&text, &range.first))
        return malformed;
    range.last = range.first;
    char separator = *text;
    text += separator != '\0';
    if (separator && (!strchr("-:+", separator) || !take_address(&text, &range.last) || *text))
        return malformed;
    if (separator == ':' || separator == '+') {
        if (range.last == 0)
            return "is an empty range";
        range.last += range.first - 1;
    }
    if (range.last < range.first)
        return "ends before it starts";
    if (list->count == MAX_IGNORED)
        return too_many;
    list->ranges[list->count++] = range;
    return NULL;
}

static void add_bits(Ignore *ignore, int id, Bits mask)
{
    ignore->masks[0][id] |= mask;
    ignore->masks[1][id] |= mask;
}

static bool add_flags(Ignore *ignore, const char *name)
{
    bool known = false;
    for (const FlagName *flag = flag_names; flag->name; flag++) {
        if (strcasecmp(name, flag->name) != 0 && strcasecmp(name, flag->in_pstate ? "flags" : "fpflags") != 0)
            continue;
        known = true;
        add_bits(ignore, flag->in_pstate ? HALFSTEP_PSTATE : HALFSTEP_FPSR, flag->mask);
        if (!flag->in_pstate)
            add_bits(ignore, HALFSTEP_FPSCR, flag->mask);
    }
    return known;
}

static bool add_core_register(Ignore *ignore, const char *name)
{
    bool known = false;
    for (int aarch32 = 0; aarch32 < 2; aarch32++) {
        RegisterPart part;
        if (find_core_register((Word){name, strlen(name)}, aarch32, &part)) {
            ignore->masks[aarch32][part.id] |= part.clears_rest ? ~(Bits)0 : part_mask(part);
            known = true;
        }
    }
    return known;
}

static bool is_system_register(const char *name)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
    if (!machine)
        return true; /* the check cannot make its own machine either, and will say why */
    halfstep_set_reset(machine, HALFSTEP_RESET_EL3);
    bool known = false;
    for (HalfstepIsa isa = HALFSTEP_A64; isa <= HALFSTEP_A32 && !known; isa++) {
        halfstep_reset(machine, isa, 0);
        known = halfstep_find_register(machine, name, &(HalfstepRegister){0});
    }
    halfstep_destroy(machine);
    return known;
}

static const char *add_item(Ignore *ignore, const char *item)
{
    if (is_digit(*item))
        return add_range(&ignore->data, item);
    if (starts_with(item, "pc="))
        return add_range(&ignore->code, item + 3);
    if (strcasecmp(item, "memory") == 0)
        return add_range(&ignore->data, "0-0xffffffffffffffff");
    if (strcasecmp(item, "mode") == 0) {
        add_bits(ignore, HALFSTEP_PSTATE, PSTATE_MODE);
        return NULL;
    }
    bool *flag = strcasecmp(item, "system") == 0   ? &ignore->all_system
                 : strcasecmp(item, "mmu") == 0    ? &ignore->mmu
                 : strcasecmp(item, "stores") == 0 ? &ignore->omitted_stores
                                                   : NULL;
    if (flag) {
        *flag = true;
        return NULL;
    }
    if (add_flags(ignore, item) || add_core_register(ignore, item))
        return NULL;
    if (strlen(item) >= sizeof *ignore->system || !is_system_register(item))
        return "is not a register, a flag, an address range, flags, fpflags, mode, system, mmu, stores or "
               "memory";
    if (ignore->system_count == MAX_IGNORED)
        return too_many;
    memcpy(ignore->system[ignore->system_count++], item, strlen(item) + 1);
    return NULL;
}

bool ignore_add(Ignore *ignore, const char *list, char *error, size_t size)
{
    while (*(list += strspn(list, ", "))) {
        char item[64];
        size_t length = strcspn(list, ", ");
        snprintf(item, sizeof item, "%.*s", (int)length, list);
        const char *why = add_item(ignore, item);
        if (why) {
            snprintf(error, size, "'%s' %s", item, why);
            return false;
        }
        list += length;
    }
    return true;
}

bool ignores_system_register(const Ignore *ignore, const char *name)
{
    for (unsigned i = 0; i < ignore->system_count && name; i++)
        if (strcasecmp(ignore->system[i], name) == 0)
            return true;
    return ignore->all_system;
}
