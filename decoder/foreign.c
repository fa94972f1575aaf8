/* Recognises instructions of the extensions that are out of scope, so that a message can name them. */
#include "decoder/decoder.h"

const char *foreign_extension(const Insn *insn)
{
    static const struct {
        Isa isa;
        uint32_t mask, value;
        const char *name;
    } ranges[] = {
        {ISA_A64, 0x1e000000, 0x04000000, "SVE"},
        {ISA_A64, 0x9e000000, 0x80000000, "SME"},
        {ISA_A64, 0xfffff8ff, 0xd503407f, "SME"}, /* SMSTART and SMSTOP */
        {ISA_A64, 0xffff8000, 0xdac10000, "pointer authentication"},
        {ISA_A64, 0xfe1ff800, 0xd61f0800, "pointer authentication"},
        {ISA_A64, 0xfffff800, 0xd63f0800, "pointer authentication"},
        {ISA_A64, 0xfffffbff, 0xd65f0bff, "pointer authentication"},
        {ISA_A64, 0xff200400, 0xf8200400, "pointer authentication"},
        {ISA_A64, 0xff200000, 0xd9200000, "memory tagging"},
        {ISA_A64, 0xff000000, 0xce000000, "SHA-3, SHA-512, SM3 or SM4"},
        {ISA_A64, 0x3f200c00, 0x19000000, "ARMv8.4 RCpc"},
        {ISA_A64, 0xfb200c00, 0x19000400, "ARMv8.8 memory copy"},
        {ISA_T32, 0xfff0ffe0, 0xf3808800, "M-profile"}, /* MSR and MRS of its special registers */
        {ISA_T32, 0xfffff0e0, 0xf3ef8000, "M-profile"},
        {ISA_T32, 0xff80c001, 0xf000c001, "M-profile"}, /* low-overhead loops */
    };
    for (size_t i = 0; i < COUNT(ranges); i++)
        if (insn->isa == ranges[i].isa && (insn->opcode & ranges[i].mask) == ranges[i].value)
            return ranges[i].name;
    return NULL;
}
