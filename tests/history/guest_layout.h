/* What guest.c and the machine around it agree on. */
#pragma once

enum {
    HOST_DEVICE = 0x0a000000,
    DATA = 0x40400000,
    DATA_BYTES = 64 << 10,
    STACK_TOP = 0x48400000,
    SEED = 0x41400000, /* a word that steers the guest; the code that it writes shares the page */
    BANK_A = 0x41000000,
    BANK_B = 0x41200000,
    BANK_BYTES = 96 << 10,
    GOOD_STATUS = 42,
};
