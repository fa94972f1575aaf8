/* Calls each of the functions in large_code_functions.S, in a scattered order. */
#include "bench.h"

typedef uint32_t Function(uint32_t value, uint32_t *fields);

extern Function *const functions[];
extern const uint32_t function_count;

int main(void)
{
    enum { STRIDE = 1237 }; /* a prime, so the walk reaches every function */
    static uint32_t fields[256];
    for (size_t i = 0; i < COUNT(fields); i++)
        fields[i] = random_bits();
    for (unsigned round = 0; round < rounds(ROUNDS); round++) {
        uint32_t value = random_bits();
        for (uint32_t i = 0; i < function_count; i++)
            value = functions[i * STRIDE % function_count](value, fields);
        checksum_word(value);
    }
    checksum_all(fields, sizeof fields);
    checksum_print();
}
