/* Structure loads and stores, checked against the architecture's loops done a byte at a time. Every byte of
 * the registers and of memory starts out different, so any byte that is misplaced or spoilt shows. */
#include "conformance.h"

enum { INDEX = 24 };

typedef enum { ALL_LANES, ONE_LANE, REPLICATE } Shape;
typedef enum { NO_WRITEBACK, BY_SIZE, BY_INDEX } Writeback;

typedef struct {
    unsigned members, lane_bytes; /* of one structure: 3 and 2 for LD3 of halfwords */
    Shape shape;
    Writeback writeback;
    unsigned lane, first_register;
    unsigned extra_registers; /* for each member: 3 for LD1 of four registers */
    bool double_spaced, quad;
} Form;

typedef struct {
    State state;
    _Alignas(32) Vector memory[5];
} Machine;

static Machine initial, actual, expected;

static uint8_t *register_bytes(unsigned number)
{
    if (AARCH32)
        return expected.state.vectors[number / 2].u8 + number % 2 * 8;
    number %= 32;
    return expected.state.vectors[number < 30 ? number : number - 26].u8;
}

/* Moves one member of `count` structures. A stride of 0 uses the same structure each time. */
static void move_lanes(bool load, uint8_t *lanes, uint8_t *memory, unsigned size, unsigned count,
                       unsigned stride)
{
    for (; count--; lanes += size, memory += stride) {
        uint8_t *to = load ? lanes : memory, *from = load ? memory : lanes;
        for (unsigned i = 0; i < size; i++)
            to[i] = from[i];
    }
}

static void predict(const Form *form, bool load)
{
    unsigned size = form->lane_bytes, structure = form->members * size;
    unsigned count = form->shape == ONE_LANE ? 1 : (form->quad ? 16 : 8) / size;
    unsigned stride = form->shape == ALL_LANES ? structure : 0, offset = 0;
    for (unsigned extra = 0; extra <= form->extra_registers; extra++, offset += count * stride)
        for (unsigned member = 0; member < form->members; member++) {
            uint8_t *lanes = register_bytes(form->first_register + extra + (member << form->double_spaced));
            if (load && !AARCH32 && form->shape != ONE_LANE)
                *(Vector *)lanes = twice(0);
            move_lanes(load, lanes + form->lane * size, (uint8_t *)expected.memory + offset + member * size,
                       size, count, stride);
        }
    if (form->writeback != NO_WRITEBACK)
        expected.state.base += form->writeback == BY_INDEX ? INDEX : stride ? offset : structure;
}

static void reset(Machine *machine)
{
    for (size_t i = 0; i < COUNT(initial.state.vectors); i++)
        machine->state.vectors[i] = initial.state.vectors[i];
    for (size_t i = 0; i < COUNT(initial.memory); i++)
        machine->memory[i] = initial.memory[i];
    machine->state.base = (uintptr_t)actual.memory;
    machine->state.index = INDEX;
}

static void check(Instruction instruction, bool load, const Form *form)
{
    static const char *const register_names[2][6] = {{"v0", "v1", "v2", "v3", "v30", "v31"},
                                                     {"q0", "q1", "q2", "q3", "q4", "q5"}};
    static const char *const memory_names[] = {"[base]", "[base+16]", "[base+32]", "[base+48]", "[base+64]"};
    reset(&actual);
    reset(&expected);
    execute(instruction, &actual.state);
    predict(form, load);
    for (size_t i = 0; i < COUNT(actual.state.vectors); i++)
        expect(instruction, "registers", register_names[AARCH32][i], &actual.state.vectors[i],
               &expected.state.vectors[i]);
    for (size_t i = 0; !load && i < COUNT(actual.memory); i++)
        expect(instruction, "memory", memory_names[i], &actual.memory[i], &expected.memory[i]);
    expect(instruction, "writeback", "the base", &(Vector){{actual.state.base}},
           &(Vector){{expected.state.base}});
}

#ifdef __aarch64__
#define PREFIX ""
#else
#define PREFIX "v"
#endif

/* `text` follows "ld" or "st". The rest initialises a Form. */
#define LOAD(text, ...) check(INSTRUCTION(PREFIX "ld" text), true, &(Form){.members = __VA_ARGS__})
#define BOTH(text, ...)      \
    LOAD(text, __VA_ARGS__); \
    check(INSTRUCTION(PREFIX "st" text), false, &(Form){.members = __VA_ARGS__})

#ifdef __aarch64__
static void check_all(void)
{
    BOTH("1 {v1.16b}, [x0]", 1, 1, ALL_LANES, .first_register = 1, .quad = true);
    BOTH("1 {v0.4h, v1.4h}, [x0], #16", 1, 2, ALL_LANES, BY_SIZE, .extra_registers = 1);
    BOTH("1 {v0.4s-v2.4s}, [x0], x1", 1, 4, ALL_LANES, BY_INDEX, .extra_registers = 2, .quad = true);
    BOTH("1 {v30.1d, v31.1d, v0.1d, v1.1d}, [x0]", 1, 8, ALL_LANES, .first_register = 30,
         .extra_registers = 3);
    BOTH("2 {v0.16b, v1.16b}, [x0], #32", 2, 1, ALL_LANES, BY_SIZE, .quad = true);
    BOTH("2 {v0.4h, v1.4h}, [x0]", 2, 2, ALL_LANES);
    BOTH("2 {v31.4s, v0.4s}, [x0], x1", 2, 4, ALL_LANES, BY_INDEX, .first_register = 31, .quad = true);
    BOTH("2 {v0.2d, v1.2d}, [x0]", 2, 8, ALL_LANES, .quad = true);
    BOTH("3 {v0.8b-v2.8b}, [x0], #24", 3, 1, ALL_LANES, BY_SIZE);
    BOTH("3 {v0.16b-v2.16b}, [x0]", 3, 1, ALL_LANES, .quad = true);
    BOTH("3 {v31.8h, v0.8h, v1.8h}, [x0], x1", 3, 2, ALL_LANES, BY_INDEX, .first_register = 31, .quad = true);
    BOTH("3 {v1.2s-v3.2s}, [x0]", 3, 4, ALL_LANES, .first_register = 1);
    BOTH("3 {v0.2d-v2.2d}, [x0], #48", 3, 8, ALL_LANES, BY_SIZE, .quad = true);
    BOTH("4 {v0.8b-v3.8b}, [x0]", 4, 1, ALL_LANES);
    BOTH("4 {v0.16b-v3.16b}, [x0], #64", 4, 1, ALL_LANES, BY_SIZE, .quad = true);
    BOTH("4 {v30.4h, v31.4h, v0.4h, v1.4h}, [x0]", 4, 2, ALL_LANES, .first_register = 30);
    BOTH("4 {v0.8h-v3.8h}, [x0], x1", 4, 2, ALL_LANES, BY_INDEX, .quad = true);
    BOTH("4 {v0.4s-v3.4s}, [x0]", 4, 4, ALL_LANES, .quad = true);
    BOTH("4 {v0.2d-v3.2d}, [x0]", 4, 8, ALL_LANES, .quad = true);

    BOTH("1 {v0.b}[13], [x0], #1", 1, 1, ONE_LANE, BY_SIZE, .lane = 13);
    BOTH("1 {v2.d}[0], [x0]", 1, 8, ONE_LANE, .first_register = 2);
    BOTH("2 {v31.h, v0.h}[5], [x0], x1", 2, 2, ONE_LANE, BY_INDEX, .lane = 5, .first_register = 31);
    BOTH("3 {v0.s-v2.s}[1], [x0], #12", 3, 4, ONE_LANE, BY_SIZE, .lane = 1);
    BOTH("4 {v0.b-v3.b}[6], [x0]", 4, 1, ONE_LANE, .lane = 6);
    BOTH("4 {v0.d-v3.d}[1], [x0], #32", 4, 8, ONE_LANE, BY_SIZE, .lane = 1);

    LOAD("1r {v0.8b}, [x0], #1", 1, 1, REPLICATE, BY_SIZE);
    LOAD("1r {v0.1d}, [x0]", 1, 8, REPLICATE);
    LOAD("2r {v0.8h, v1.8h}, [x0], x1", 2, 2, REPLICATE, BY_INDEX, .quad = true);
    LOAD("3r {v30.2s, v31.2s, v0.2s}, [x0], #12", 3, 4, REPLICATE, BY_SIZE, .first_register = 30);
    LOAD("4r {v0.2d-v3.2d}, [x0], #32", 4, 8, REPLICATE, BY_SIZE, .quad = true);
}
#else
static void check_all(void)
{
    BOTH("1.8 {d1}, [r0]", 1, 1, ALL_LANES, .first_register = 1);
    BOTH("1.16 {d0, d1}, [r0:128]!", 1, 2, ALL_LANES, BY_SIZE, .extra_registers = 1);
    BOTH("1.32 {d3-d5}, [r0], r1", 1, 4, ALL_LANES, BY_INDEX, .first_register = 3, .extra_registers = 2);
    BOTH("1.64 {d0-d3}, [r0:256]!", 1, 8, ALL_LANES, BY_SIZE, .extra_registers = 3);
    BOTH("2.8 {d0, d1}, [r0]!", 2, 1, ALL_LANES, BY_SIZE);
    BOTH("2.16 {d1, d3}, [r0], r1", 2, 2, ALL_LANES, BY_INDEX, .first_register = 1, .double_spaced = true);
    BOTH("2.8 {d0-d3}, [r0]", 2, 1, ALL_LANES, .extra_registers = 1, .double_spaced = true);
    BOTH("2.32 {d0-d3}, [r0]!", 2, 4, ALL_LANES, BY_SIZE, .extra_registers = 1, .double_spaced = true);
    BOTH("3.8 {d0-d2}, [r0]!", 3, 1, ALL_LANES, BY_SIZE);
    BOTH("3.16 {d1, d3, d5}, [r0:64]", 3, 2, ALL_LANES, .first_register = 1, .double_spaced = true);
    BOTH("3.32 {d7-d9}, [r0], r1", 3, 4, ALL_LANES, BY_INDEX, .first_register = 7);
    BOTH("4.8 {d0, d2, d4, d6}, [r0]!", 4, 1, ALL_LANES, BY_SIZE, .double_spaced = true);
    BOTH("4.16 {d0-d3}, [r0:256], r1", 4, 2, ALL_LANES, BY_INDEX);
    BOTH("4.32 {d5-d8}, [r0]", 4, 4, ALL_LANES, .first_register = 5);

    BOTH("1.8 {d0[7]}, [r0]!", 1, 1, ONE_LANE, BY_SIZE, .lane = 7);
    BOTH("1.32 {d1[0]}, [r0:32]", 1, 4, ONE_LANE, .first_register = 1);
    BOTH("2.16 {d0[2], d2[2]}, [r0], r1", 2, 2, ONE_LANE, BY_INDEX, .lane = 2, .double_spaced = true);
    BOTH("3.8 {d0[5], d1[5], d2[5]}, [r0]!", 3, 1, ONE_LANE, BY_SIZE, .lane = 5);
    BOTH("4.16 {d0[3], d1[3], d2[3], d3[3]}, [r0]", 4, 2, ONE_LANE, .lane = 3);
    BOTH("4.32 {d0[1], d2[1], d4[1], d6[1]}, [r0]!", 4, 4, ONE_LANE, BY_SIZE, .lane = 1,
         .double_spaced = true);

    LOAD("1.8 {d0[]}, [r0]!", 1, 1, REPLICATE, BY_SIZE);
    LOAD("1.16 {d1[], d2[]}, [r0]!", 1, 2, REPLICATE, BY_SIZE, .first_register = 1, .extra_registers = 1);
    LOAD("2.32 {d0[], d2[]}, [r0], r1", 2, 4, REPLICATE, BY_INDEX, .double_spaced = true);
    LOAD("3.16 {d0[], d1[], d2[]}, [r0]!", 3, 2, REPLICATE, BY_SIZE);
    LOAD("4.32 {d0[], d1[], d2[], d3[]}, [r0:128]!", 4, 4, REPLICATE, BY_SIZE);
}
#endif

int main(void)
{
    for (size_t i = 0; i < sizeof initial.state.vectors; i++)
        initial.state.vectors[i / 16].u8[i % 16] = 1 + i;
    for (size_t i = 0; i < sizeof initial.memory; i++)
        initial.memory[i / 16].u8[i % 16] = 0x80 + i;
    check_all();
    return finish("Structure loads and stores");
}
