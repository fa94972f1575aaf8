/* Atomic operations at every width: LSE in A64, and exclusive loops in AArch32. */
#include <stdbool.h>

#include "digest.h"

#define DEFINE_ATOMICS(T, order)                                                              \
    static NOINLINE void atomics_##T(void)                                                    \
    {                                                                                         \
        static T cell;                                                                        \
        for (int trial = 0; trial < 20; trial++) {                                            \
            __atomic_store_n(&cell, random_bits(), __ATOMIC_RELEASE);                         \
            ABSORB(__atomic_fetch_add(&cell, random_bits(), order));                          \
            ABSORB(__atomic_sub_fetch(&cell, random_bits(), order));                          \
            ABSORB(__atomic_fetch_and(&cell, random_bits(), order));                          \
            ABSORB(__atomic_fetch_or(&cell, random_bits(), order));                           \
            ABSORB(__atomic_fetch_nand(&cell, random_bits(), order));                         \
            __atomic_fetch_xor(&cell, random_bits(), order);                                  \
            ABSORB(__atomic_exchange_n(&cell, random_bits(), order));                         \
            __atomic_thread_fence(order);                                                     \
            T expected = __atomic_load_n(&cell, __ATOMIC_ACQUIRE) ^ (trial & 1);              \
            ABSORB(__atomic_compare_exchange_n(&cell, &expected, random_bits(), false, order, \
                                               __ATOMIC_RELAXED));                            \
            ABSORB(expected);                                                                 \
            ABSORB(__atomic_load_n(&cell, __ATOMIC_SEQ_CST));                                 \
        }                                                                                     \
        report(#T);                                                                           \
    }

DEFINE_ATOMICS(int8_t, __ATOMIC_RELAXED)
DEFINE_ATOMICS(uint8_t, __ATOMIC_SEQ_CST)
DEFINE_ATOMICS(int16_t, __ATOMIC_ACQUIRE)
DEFINE_ATOMICS(uint32_t, __ATOMIC_RELEASE)
DEFINE_ATOMICS(uint64_t, __ATOMIC_ACQ_REL)

int main(void)
{
    atomics_int8_t();
    atomics_uint8_t();
    atomics_int16_t();
    atomics_uint32_t();
    atomics_uint64_t();
    return 0;
}
