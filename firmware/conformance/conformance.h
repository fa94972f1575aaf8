/* Runs one instruction on a chosen state and compares the outcome with what the architecture requires. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Controls and cumulative flags, which have the same places in FPCR and FPSR as in FPSCR. */
enum {
    FZ16 = 1 << 19,
    ROUND_UP = 1 << 22,
    ROUND_DOWN = 2 << 22,
    ROUND_TO_ZERO = 3 << 22,
    ROUNDING = 3 << 22
};
enum { FZ = 1 << 24, DN = 1 << 25 };
enum { IOC = 1, OFC = 4, UFC = 8, IXC = 16, IDC = 128, ALL_FLAGS = 0x9f };

typedef union {
    uint64_t u64[2];
    uint32_t u32[4];
    uint16_t u16[8];
    uint8_t u8[16];
} Vector;

typedef struct {
    _Alignas(16) Vector vectors[6]; /* v0 to v3, v30 and v31; or q0 to q5 */
    uintptr_t base, index;          /* x0 and x1; or r0 and r1 */
    uintptr_t control, flags;
} State;

typedef struct {
    const char *text;
    uintptr_t code; /* the instruction, then a return */
} Instruction;

#if defined __aarch64__
enum { AARCH32 = false };
#define ADDRESS_OF_CODE(text) "adr %0, 1f; b 2f; 1: " text "; ret; 2:"
#elif defined __thumb__
enum { AARCH32 = true };
#define ADDRESS_OF_CODE(text) "adr.w %0, 1f; orr %0, %0, #1; b 2f; 1: " text "; bx lr; 2:"
#else
enum { AARCH32 = true };
#define ADDRESS_OF_CODE(text) "adr %0, 1f; b 2f; 1: " text "; bx lr; 2:"
#endif

/* Assembles text without running it. */
#define INSTRUCTION(text)                            \
    ({                                               \
        uintptr_t code;                              \
        __asm__(ADDRESS_OF_CODE(text) : "=r"(code)); \
        (Instruction){text, code};                   \
    })

void execute(Instruction instruction, State *state);

/* Counts a check, and names it if the vectors differ. */
void expect(Instruction instruction, const char *why, const char *what, const Vector *got,
            const Vector *want);

typedef struct {
    const char *why;
    Vector d, n, m; /* vector registers 0, 1 and 2 */
    unsigned control;
    Vector result;
    unsigned result_bytes; /* the rest of register 0 must be cleared or kept, as the instruction set says */
    unsigned flags;
} Arithmetic;

void check_arithmetic(Instruction instruction, const Arithmetic *test);

/* Prints the totals and returns the exit status. */
int finish(const char *family);

/* The same 64 bits in both halves. */
static inline Vector twice(uint64_t half)
{
    return (Vector){{half, half}};
}

static inline uint64_t low_bytes(unsigned count)
{
    return count >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * count) - 1;
}

/* A value of 2, 4 or 8 bytes in every lane. */
static inline Vector splat(uint64_t value, unsigned bytes)
{
    return twice(value * (bytes == 2 ? 0x0001000100010001 : bytes == 4 ? 0x0000000100000001 : 1));
}

#endif
