#include "sim/trace/lockstep/names.h"

static RegisterPart system_register(HalfstepMachine *machine, const char *name)
{
    HalfstepRegister found;
    if (!halfstep_find_register(machine, name, &found))
        return (RegisterPart){.id = NO_REGISTER};
    return (RegisterPart){found.id, found.offset, found.size, false, 0};
}

/* "r13_svc", "lr_usr"... An M-profile core's banks, such as "r13_main", are all taken for the current one. */
static RegisterPart banked_register(HalfstepMachine *machine, RegisterPart current, const char *suffix,
                                    unsigned mode)
{
    int number = current.id;
    const char *bank = starts_with(suffix, "sys") ? "usr" : NULL;
    for (unsigned other = MODE_USR; other <= PSTATE_MODE && !bank; other++)
        if (starts_with(suffix, bank_of_mode(other)))
            bank = bank_of_register(number, other);
    if (number < 8 || number > 14 || !bank || strcmp(bank, bank_of_register(number, mode)) == 0)
        return current;
    char name[16];
    name_banked_register(name, number, bank);
    return system_register(machine, name);
}

static RegisterPart find_part(const NameCache *cache, HalfstepMachine *machine, const char *name,
                              unsigned mode)
{
    bool aarch32 = mode & PSTATE_AARCH32;
    Word stem = {name, strcspn(name, "_")};
    const char *suffix = name + stem.length + (name[stem.length] != '\0');
    if (aarch32 && (word_is(stem, "msp") || word_is(stem, "psp") || word_is(stem, "xpsr")))
        stem = *name == 'x' ? (Word){"psr", 3} : (Word){"sp", 2};
    RegisterPart part;
    if (find_core_register(stem, aarch32, &part)) {
        if (aarch32)
            return banked_register(machine, part, suffix, mode);
        if (!starts_with(suffix, "el") || suffix[2] == (char)('0' + (mode & 1 ? mode / 4 : 0)))
            return part;
    }
    part = system_register(machine, name);
    const char *last = strrchr(name, '_');
    if (part.id != NO_REGISTER || !last ||
        (strcmp(last, cache->is_secure ? "_s" : "_ns") != 0 && !starts_with(last, "_aarch")))
        return part;
    char shorter[MAX_NAME_BYTES] = "";
    memcpy(shorter, name, last - name);
    return system_register(machine, shorter);
}

void look_up_name(CachedName *entry, const NameCache *cache, HalfstepMachine *machine,
                  const TraceWrite *write, unsigned mode)
{
    RegisterPart part = find_part(cache, machine, write->name, mode);
    *entry = (CachedName){.mode = (uint8_t)mode, .part = part};
    memcpy(entry->name, write->name, write->name_length);
    if (part.only || part.clears_rest || part.id == NO_REGISTER || part.id == HALFSTEP_PC ||
        part.id >= CORE_ID_LIMIT)
        return;
    entry->plainly = part.id <= HALFSTEP_SP  ? PLAIN_GENERAL
                     : is_vector_id(part.id) ? PLAIN_VECTOR
                                             : PLAIN_STATUS;
    if (entry->plainly == PLAIN_GENERAL)
        entry->bits = UINT64_C(1) << part.id;
    else if (entry->plainly == PLAIN_VECTOR)
        entry->bits = ((UINT64_C(1) << part.size / 4) - 1)
                      << ((part.id - HALFSTEP_V0) % 16 * 4 + part.offset / 4);
}
