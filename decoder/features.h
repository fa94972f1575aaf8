/* The optional parts of the architecture. A set of them is a mask of 1 << Feature. */
#pragma once

typedef enum Feature {
    FEATURE_FP16,
    FEATURE_FHM,
    FEATURE_DOTPROD,
    FEATURE_FCMA,
    FEATURE_JSCVT,
    FEATURE_BF16,
    FEATURE_I8MM,
    FEATURE_RDM,
    FEATURE_CRC,
    FEATURE_LSE,
    FEATURE_LOR,
    FEATURE_RCPC,
    FEATURE_PAN,
    FEATURE_UAO,
    FEATURE_RAS,
    FEATURE_DPB,
    FEATURE_SSBS,
    FEATURE_AES,
    FEATURE_SHA2,
    FEATURE_AA32EL1, /* AArch32 above EL0 */
    /* What a version of the architecture adds without a name of its own. It comes with the model. */
    FEATURE_ARMV8_1,
    FEATURE_ARMV8_2,
    FEATURE_COUNT,
} Feature;

/* How many of them --cpu can add and remove. */
enum { OPTIONAL_FEATURES = FEATURE_ARMV8_1 };

/* In Cpu.features. Every FP and SIMD instruction is then undefined, so the tables do not name it. */
enum { WITHOUT_FP = 1 << 30 };
_Static_assert(1ull << FEATURE_COUNT <= WITHOUT_FP,
               "there are more features than a 32-bit mask of them holds");

/* As it is written after "+" in --cpu. */
const char *feature_name(Feature feature);
