#include "sim/trace/read/scan.h"

const uint8_t hex_digit_table[256] = {
    ['0'] = 16, 17, 18, 19, 20, 21,         22, 23, 24, 25, ['A'] = 26,
    27,         28, 29, 30, 31, ['a'] = 26, 27, 28, 29, 30, 31,
};
