#include "conformance.h"

#include <stdio.h>

static unsigned checks, failures;

#ifdef __aarch64__
void execute(Instruction instruction, State *state)
{
    register uintptr_t base __asm__("x0") = state->base, index __asm__("x1") = state->index;
    __asm__ volatile(
        "ldp q0, q1, [%[v]]; ldp q2, q3, [%[v], #32]; ldp q30, q31, [%[v], #64]\n"
        "msr fpcr, %[control]; msr fpsr, xzr\n"
        "blr %[code]\n"
        "mrs %[flags], fpsr; msr fpcr, xzr\n"
        "stp q0, q1, [%[v]]; stp q2, q3, [%[v], #32]; stp q30, q31, [%[v], #64]"
        : "+&r"(base), [flags] "=&r"(state->flags)
        : "r"(index), [v] "r"(state->vectors), [control] "r"(state->control), [code] "r"(instruction.code)
        : "x30", "v0", "v1", "v2", "v3", "v30", "v31", "memory");
    state->base = base;
}
#else
void execute(Instruction instruction, State *state)
{
    register uintptr_t base __asm__("r0") = state->base, index __asm__("r1") = state->index;
    __asm__ volatile("vldm %[v], {d0-d11}; vmsr fpscr, %[control]\n"
                     "blx %[code]\n"
                     "vmrs %[flags], fpscr; vmsr fpscr, %[zero]; vstm %[v], {d0-d11}"
                     : "+&r"(base), [flags] "=&r"(state->flags)
                     : "r"(index), [v] "r"(state->vectors), [control] "r"(state->control),
                       [code] "r"(instruction.code), [zero] "r"(0)
                     : "lr", "q0", "q1", "q2", "q3", "q4", "q5", "memory");
    state->base = base;
}
#endif

static __attribute__((noinline)) void fail(Instruction instruction, const char *why, const char *what,
                                           const Vector *got, const Vector *want)
{
    failures++;
    printf("FAIL %s: %s\n  %s is %016llx_%016llx, expected %016llx_%016llx\n", instruction.text, why, what,
           (unsigned long long)got->u64[1], (unsigned long long)got->u64[0], (unsigned long long)want->u64[1],
           (unsigned long long)want->u64[0]);
}

void expect(Instruction instruction, const char *why, const char *what, const Vector *got, const Vector *want)
{
    checks++;
    if (got->u64[0] != want->u64[0] || got->u64[1] != want->u64[1])
        fail(instruction, why, what, got, want);
}

/* A64 clears what the result does not fill. AArch32 clears only the top half of an S register. */
static Vector whole_register(const Arithmetic *test)
{
    unsigned bytes = test->result_bytes;
    if (bytes == sizeof(Vector))
        return test->result;
    Vector want = {{test->result.u64[0] & low_bytes(bytes), 0}};
    if (AARCH32) {
        want.u64[0] |= test->d.u64[0] & ~low_bytes(bytes < 4 ? 4 : bytes);
        want.u64[1] = test->d.u64[1];
    }
    return want;
}

void check_arithmetic(Instruction instruction, const Arithmetic *test)
{
    static State state;
    state.vectors[0] = test->d;
    state.vectors[1] = test->n;
    state.vectors[2] = test->m;
    state.control = test->control;
    execute(instruction, &state);
    Vector want = whole_register(test);
    expect(instruction, test->why, "the result", &state.vectors[0], &want);
    expect(instruction, test->why, "the flag set", &(Vector){{state.flags & ALL_FLAGS}},
           &(Vector){{test->flags}});
}

int finish(const char *family)
{
    printf("%s: %u checks, %u failed\n", family, checks, failures);
    return failures != 0;
}
