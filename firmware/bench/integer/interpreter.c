/* A stack machine, dispatched by a switch, that runs three small programs. */
#include "bench.h"

typedef enum {
    PUSH,
    LOAD,
    STORE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    REMAINDER,
    AND,
    SHIFT_RIGHT,
    LESS,
    JUMP,
    JUMP_IF_ZERO,
    CALL,
    RETURN,
} Opcode;

typedef struct {
    uint8_t opcode;
    int8_t operand; /* a constant, a variable, or the distance of a jump from the next instruction */
} Instruction;

enum { N, OTHER, VARIABLES };

/* clang-format off */
static const Instruction fibonacci[] = {
    {LOAD, N}, {PUSH, 2}, {LESS, 0}, {JUMP_IF_ZERO, 2}, {LOAD, N}, {RETURN, 0},
    {LOAD, N}, {PUSH, 1}, {SUBTRACT, 0}, {CALL, 0},
    {LOAD, N}, {PUSH, 2}, {SUBTRACT, 0}, {CALL, 0},
    {ADD, 0}, {RETURN, 0},
};

static const Instruction collatz_steps[] = {
    {PUSH, 1}, {LOAD, N}, {LESS, 0}, {JUMP_IF_ZERO, 19},
    {LOAD, N}, {LOAD, N}, {PUSH, 1}, {AND, 0}, {JUMP_IF_ZERO, 6},
    {PUSH, 3}, {MULTIPLY, 0}, {PUSH, 1}, {ADD, 0}, {STORE, N}, {JUMP, 3},
    {PUSH, 1}, {SHIFT_RIGHT, 0}, {STORE, N},
    {LOAD, OTHER}, {PUSH, 1}, {ADD, 0}, {STORE, OTHER}, {JUMP, -23},
    {LOAD, OTHER}, {RETURN, 0},
};

static const Instruction smallest_factor[] = {
    {PUSH, 1}, {STORE, OTHER},
    {LOAD, OTHER}, {PUSH, 1}, {ADD, 0}, {STORE, OTHER},
    {LOAD, N}, {LOAD, OTHER}, {LOAD, OTHER}, {MULTIPLY, 0}, {LESS, 0}, {JUMP_IF_ZERO, 2}, {LOAD, N}, {RETURN, 0},
    {LOAD, N}, {LOAD, OTHER}, {REMAINDER, 0}, {JUMP_IF_ZERO, 1}, {JUMP, -17},
    {LOAD, OTHER}, {RETURN, 0},
};
/* clang-format on */

KERNEL uint32_t interpret(const Instruction *program, uint32_t argument)
{
    uint32_t variables[VARIABLES] = {argument}, stack[8], *top = stack;
    for (const Instruction *next = program;;) {
        Instruction now = *next++;
        switch ((Opcode)now.opcode) {
        case PUSH: *++top = now.operand; break;
        case LOAD: *++top = variables[now.operand]; break;
        case STORE: variables[now.operand] = *top--; break;
        case ADD: top--, top[0] += top[1]; break;
        case SUBTRACT: top--, top[0] -= top[1]; break;
        case MULTIPLY: top--, top[0] *= top[1]; break;
        case REMAINDER: top--, top[0] %= top[1]; break;
        case AND: top--, top[0] &= top[1]; break;
        case SHIFT_RIGHT: top--, top[0] >>= top[1]; break;
        case LESS: top--, top[0] = top[0] < top[1]; break;
        case JUMP: next += now.operand; break;
        case JUMP_IF_ZERO: next += *top-- ? 0 : now.operand; break;
        case CALL: *top = interpret(program, *top); break;
        case RETURN: return *top;
        }
    }
}

int main(void)
{
    for (unsigned round = 0; round < rounds(10000); round++) {
        checksum_word(interpret(fibonacci, 8 + random_below(5)));
        checksum_word(interpret(collatz_steps, 1 + random_below(100000)));
        checksum_word(interpret(smallest_factor, 3 + 2 * random_below(500000)));
    }
    checksum_print();
}
