/* What the checker needs to know about an instruction, from the library's description of it. That costs a
 * decode, which is too much to pay at every step, so it is kept by opcode. */
#pragma once

#include "halfstep/instruction.h"

enum { DECODE_CACHE_BITS = 12, SYSTEM_KEY_LIMIT = 1 << 16 };

/* The kinds of system register that the checker tells apart. */
typedef enum SystemRegisterKind {
    SYSTEM_REGISTER_NONE, /* the instruction accesses none */
    SYSTEM_REGISTER_ORDINARY,
    SYSTEM_REGISTER_IMPLEMENTATION_DEFINED,
    SYSTEM_REGISTER_PSTATE_VIEW, /* it shows fields of PSTATE, or the FP controls */
    /* Taking an exception sets this kind and those that follow. */
    SYSTEM_REGISTER_EXCEPTION_STATE,
    SYSTEM_REGISTER_SPSR,
    SYSTEM_REGISTER_ESR,
    SYSTEM_REGISTER_DFSR,
    SYSTEM_REGISTER_IFSR,
} SystemRegisterKind;

typedef struct DecodedOpcode {
    uint64_t tag;
    HalfstepClassSet classes;
    SystemRegisterKind system_kind;
    unsigned system_key; /* a number for the system register's encoding, below SYSTEM_KEY_LIMIT */
    int system_id;       /* and its id, or -1 */
} DecodedOpcode;

/* Starts zeroed. */
typedef struct DecodeCache {
    DecodedOpcode entries[1 << DECODE_CACHE_BITS];
} DecodeCache;

static inline unsigned aarch64_system_key(unsigned op0, unsigned op1, unsigned crn, unsigned crm,
                                          unsigned op2)
{
    return (op0 == 3) << 14 | op1 << 11 | crn << 7 | crm << 3 | op2;
}

DecodedOpcode decode_opcode(HalfstepIsa isa, uint32_t opcode, uint8_t it_state);

/* The result lasts until the next call. */
static inline const DecodedOpcode *decode_cached(DecodeCache *cache, HalfstepIsa isa, uint32_t opcode,
                                                 uint8_t it_state)
{
    uint64_t tag = (uint64_t)opcode << 32 | (it_state << 8 | (isa + 1)); /* never 0, as an empty entry's is */
    DecodedOpcode *entry = &cache->entries[tag * UINT64_C(0x9e3779b97f4a7c15) >> (64 - DECODE_CACHE_BITS)];
    if (entry->tag != tag) {
        *entry = decode_opcode(isa, opcode, it_state);
        entry->tag = tag;
    }
    return entry;
}

static inline bool has_class(const DecodedOpcode *decoded, HalfstepClass wanted)
{
    return decoded->classes >> wanted & 1;
}

/* SYSTEM_REGISTER_NONE unless the instruction reads one. */
static inline SystemRegisterKind system_register_read(const DecodedOpcode *decoded)
{
    return has_class(decoded, HALFSTEP_CLASS_SYSTEM_READ) ? decoded->system_kind : SYSTEM_REGISTER_NONE;
}

/* DC ZVA is the only system operation that stores. */
static inline bool is_dc_zva(const DecodedOpcode *decoded)
{
    return has_class(decoded, HALFSTEP_CLASS_SYSTEM_OPERATION) && has_class(decoded, HALFSTEP_CLASS_STORE);
}
