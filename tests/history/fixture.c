#include "tests/history/fixture.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/history/guest_layout.h"

void require(bool condition, const char *format, ...)
{
    if (condition)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t reach_host(const Fixture *fixture)
{
    uint64_t steps = halfstep_step_count(fixture->machine);
    require(steps >= fixture->frontier, "step %" PRIu64 " reached the host again", steps);
    return mix(1, steps);
}

static bool write_console(void *context, const void *bytes, size_t size)
{
    Fixture *fixture = context;
    reach_host(fixture);
    for (size_t i = 0; i < size; i++)
        fixture->output = mix(fixture->output, ((const uint8_t *)bytes)[i]);
    return true;
}

static ptrdiff_t read_console(void *context, void *bytes, size_t size, bool wait)
{
    const Fixture *fixture = context;
    uint64_t answer = reach_host(fixture);
    if (wait ? fixture->refuses_to_wait : answer % 3 == 0)
        return -1;
    *(uint8_t *)bytes = answer >> 8;
    return size != 0;
}

static bool read_device(void *context, uint64_t offset, unsigned size, uint64_t *value)
{
    *value = reach_host(context) + offset + size;
    return true;
}

/* It answers by writing to the guest's memory, as a DMA engine would. */
static bool write_device(void *context, uint64_t offset, unsigned size, uint64_t value)
{
    Fixture *fixture = context;
    write_console(fixture, &value, size);
    return halfstep_write_memory(fixture->machine, SEED + 64 + offset, &value, size);
}

void fixture_open(Fixture *fixture, const char *program)
{
    *fixture = (Fixture){.machine = halfstep_create(HALFSTEP_BOARD_VIRT)};
    require(fixture->machine, "out of memory");
    halfstep_set_console(fixture->machine, &(HalfstepConsole){fixture, write_console, read_console});
    bool ready = halfstep_add_device(fixture->machine, HOST_DEVICE, 8,
                                     &(HalfstepDevice){fixture, read_device, write_device}) &&
                 halfstep_set_fs_root(fixture->machine, ".") && halfstep_load_elf(fixture->machine, program);
    require(ready, "%s", halfstep_error(fixture->machine));
}

uint64_t fixture_digest(const Fixture *fixture)
{
    static const struct {
        uint64_t start, size;
    } areas[] = {
        {DATA, DATA_BYTES},   {STACK_TOP - 8192, 8192}, {SEED, 4096},
        {BANK_A, BANK_BYTES}, {BANK_B, BANK_BYTES},
    };
    uint64_t hash = halfstep_step_count(fixture->machine), words[512];
    for (int id = 0; id < halfstep_register_limit(); id++) {
        bool is_vector = id >= HALFSTEP_V0 && id < HALFSTEP_V0 + 32;
        words[1] = 0;
        halfstep_read_register(fixture->machine, (HalfstepRegister){id, 0, is_vector ? 16 : 8}, words);
        hash = mix(mix(hash, words[0]), words[1]);
    }
    for (size_t i = 0; i < sizeof areas / sizeof *areas; i++) {
        for (uint64_t done = 0; done < areas[i].size; done += sizeof words) {
            require(halfstep_read_memory(fixture->machine, areas[i].start + done, words, sizeof words),
                    "no RAM");
            for (size_t j = 0; j < sizeof words / sizeof *words; j++)
                hash = mix(hash, words[j]);
        }
    }
    return hash;
}
