#include "sim/trace/check/names.h"

static bool find_system_register(HalfstepMachine *machine, const char *name, CachedName *entry)
{
    HalfstepRegister found;
    if (!halfstep_find_register(machine, name, &found))
        return false;
    entry->part = (RegisterPart){found.id, found.offset, found.size, false, 0};
    return true;
}

/* "r13_svc", "lr_usr"... An M-profile core's banks, such as "r13_main", are all taken for the current one. */
static void find_banked_register(HalfstepMachine *machine, const char *suffix, CachedName *entry)
{
    int number = entry->part.id;
    const char *bank = starts_with(suffix, "sys") ? "usr" : NULL;
    for (unsigned mode = MODE_USR; mode <= PSTATE_MODE && !bank; mode++)
        if (starts_with(suffix, bank_of_mode(mode)))
            bank = bank_of_register(number, mode);
    if (number < 8 || number > 14 || !bank)
        return;
    char name[16];
    name_banked_register(name, number, bank);
    if (!find_system_register(machine, name, entry))
        entry->part.id = NO_REGISTER;
    entry->live_id = number;
    for (unsigned mode = MODE_USR; mode <= PSTATE_MODE; mode++)
        entry->live_modes |= (uint32_t)(strcmp(bank_of_register(number, mode), bank) == 0) << mode;
}

static void look_up(NameCache *cache, HalfstepMachine *machine, CachedName *entry)
{
    const char *name = entry->name;
    Word stem = {name, strcspn(name, "_")};
    const char *suffix = name + stem.length + (name[stem.length] != '\0');
    if (entry->aarch32 && (word_is(stem, "msp") || word_is(stem, "psp") || word_is(stem, "xpsr")))
        stem = *name == 'x' ? (Word){"psr", 3} : (Word){"sp", 2};
    if (find_core_register(stem, entry->aarch32, &entry->part) &&
        (entry->aarch32 || !starts_with(suffix, "el"))) {
        if (entry->aarch32)
            find_banked_register(machine, suffix, entry);
        return;
    }
    if (!entry->aarch32 && starts_with(name, "sp_el") && name[5] >= '0' && name[5] <= '3') {
        unsigned level = name[5] - '0';
        entry->live_id = HALFSTEP_SP;
        entry->live_modes = level ? 1u << (4 * level + 1) : 0x1111;
    }
    if (find_system_register(machine, name, entry))
        return;
    char shorter[MAX_NAME_BYTES];
    char *last = strrchr(strcpy(shorter, name), '_');
    bool is_ours =
        last && (strcmp(last, cache->is_secure ? "_s" : "_ns") == 0 || starts_with(last, "_aarch"));
    if (is_ours)
        *last = '\0';
    if (!is_ours || !find_system_register(machine, shorter, entry))
        entry->part.id = NO_REGISTER;
}

RegisterPart resolve_name(NameCache *cache, HalfstepMachine *machine, const TraceWrite *write, unsigned mode)
{
    bool aarch32 = mode & PSTATE_AARCH32;
    RegisterPart part;
    if (write->name_length <= 4 &&
        find_core_register((Word){write->name, write->name_length}, aarch32, &part))
        return part;
    uint32_t hash = 0;
    for (unsigned i = 0; i < write->name_length; i++)
        hash = hash * 31 + (uint8_t)write->name[i];
    CachedName *entry = &cache->entries[hash % NAME_CACHE_ENTRIES];
    if (entry->aarch32 != aarch32 || strcmp(entry->name, write->name) != 0) {
        *entry = (CachedName){.aarch32 = aarch32};
        strcpy(entry->name, write->name);
        look_up(cache, machine, entry);
    }
    return entry->live_modes >> mode & 1 ? (RegisterPart){entry->live_id, 0, aarch32 ? 4 : 8, false, 0}
                                         : entry->part;
}
