#include "sim/frontend/pstate.h"

const FlagName flag_names[] = {
    {"N", 1u << 31, true, false, true},  {"Z", 1u << 30, true, false, true},
    {"C", 1u << 29, true, false, true},  {"V", 1u << 28, true, false, true},
    {"Q", 1u << 27, true, false, false}, {"GE", 0xf0000, true, false, false},
    {"QC", 1u << 27, false, true, true}, {"IDC", 0x80, false, true, true},
    {"IXC", 0x10, false, true, true},    {"UFC", 0x08, false, true, true},
    {"OFC", 0x04, false, true, true},    {"DZC", 0x02, false, true, true},
    {"IOC", 0x01, false, true, true},    {NULL, 0, false, false, false},
};
