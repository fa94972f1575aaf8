/* A process at EL0 passes messages through a pipe. EL1 copies them with unprivileged loads and stores. */
#include <stdlib.h>

#include "bench.h"
#include "el0.h"
#include "mmu_on.h"

enum { CALL_GET_ID, CALL_WRITE, CALL_READ, CALL_EXIT };
enum { PIPE_WORDS = 512, LONGEST = 32 };

#ifdef __aarch64__
#define UNPRIVILEGED_LOAD "ldtr %0, [%1]"
#define UNPRIVILEGED_STORE "sttr %0, [%1]"
#else
#define UNPRIVILEGED_LOAD "ldrt %0, [%1]"
#define UNPRIVILEGED_STORE "strt %0, [%1]"
#endif

static uintptr_t pipe[PIPE_WORDS];
static unsigned head, tail;

static uintptr_t write_pipe(const uintptr_t *user, uintptr_t words)
{
    for (uintptr_t i = 0; i < words; i++)
        __asm__ volatile(UNPRIVILEGED_LOAD : "=&r"(pipe[head++ % PIPE_WORDS]) : "r"(user + i));
    return words;
}

static uintptr_t read_pipe(const uintptr_t *user, uintptr_t words)
{
    uintptr_t done = 0;
    for (; done < words && tail != head; done++)
        __asm__ volatile(UNPRIVILEGED_STORE : : "r"(pipe[tail++ % PIPE_WORDS]), "r"(user + done));
    return done;
}

void handle_exception(uintptr_t *registers)
{
    switch (registers[0]) {
    case CALL_GET_ID: registers[0] = 42; break;
    case CALL_WRITE: registers[0] = write_pipe((uintptr_t *)registers[1], registers[2]); break;
    case CALL_READ: registers[0] = read_pipe((uintptr_t *)registers[1], registers[2]); break;
    default:
        checksum_word(registers[1]);
        checksum_all(pipe, sizeof pipe);
        checksum_print();
        exit(0);
    }
}

static void process(void)
{
    uintptr_t sent[LONGEST], received[LONGEST];
    uint32_t state = 1;
    for (unsigned round = 0; round < rounds(320000); round++) {
        unsigned words = 1 + (state >> 16) % LONGEST;
        for (unsigned i = 0; i < words; i++)
            sent[i] = state = state * 1664525 + 1013904223;
        state += system_call(CALL_GET_ID, 0, 0);
        system_call(CALL_WRITE, (uintptr_t)sent, words);
        words = system_call(CALL_READ, (uintptr_t)received, LONGEST);
        for (unsigned i = 0; i < words; i++)
            state += received[i] >> 3;
    }
    system_call(CALL_EXIT, state, 0);
}

int main(void)
{
    static _Alignas(PAGE) char stack[PAGE];
    map_page(&first_address_space, FREE_ADDRESSES, stack, USER_PAGE);
    run_at_el0(process, FREE_ADDRESSES + PAGE);
}
