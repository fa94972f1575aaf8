/* A bank of NOR flash: two 16-bit chips side by side, with the Intel command set and a Common Flash Interface
 * table. Every operation completes at once. As in QEMU, programming replaces a word whether or not it was
 * erased, since the part of a bank that no file fills holds zeros. No block is ever locked. */
#include <string.h>

#include "sim/devices/device.h"

enum { BLOCK_BYTES = 256 << 10, BUFFER_BYTES = 4096, BUS_BYTES = 4 };

typedef enum Command {
    PROGRAM_ALTERNATE = 0x10,
    ERASE_BLOCK = 0x20,
    PROGRAM = 0x40,
    CLEAR_STATUS = 0x50,
    CHANGE_LOCK = 0x60,
    READ_STATUS = 0x70,
    READ_IDENTIFIER = 0x90,
    READ_QUERY = 0x98,
    CONFIRM = 0xd0,
    PROGRAM_BUFFER = 0xe8,
} Command;

/* From AWAITING_WORD on, the next write is part of a command that has begun, and a read gives the status. */
typedef enum Mode {
    READING_ARRAY,
    READING_IDENTIFIER,
    READING_QUERY,
    READING_STATUS,
    AWAITING_WORD,
    AWAITING_ERASE_CONFIRM,
    AWAITING_LOCK_CONFIRM,
    AWAITING_COUNT,
    AWAITING_FIRST_DATA,
    AWAITING_DATA,
    AWAITING_BUFFER_CONFIRM,
} Mode;

enum { STATUS_READY = 0x80, STATUS_ERASE_ERROR = 0x20, STATUS_PROGRAM_ERROR = 0x10 };

typedef struct Flash {
    Mode mode;
    uint8_t errors;
    unsigned writes_left, buffer_offset;
    uint8_t buffer[BUFFER_BYTES];
} Flash;

/* What each chip says of itself. */
static const uint8_t identifier[] = {0x89, 0x18};
static const uint8_t query_table[] = {
    // clang-format off
    [0x10] = 'Q', 'R', 'Y', 1, 0, 0x31, 0, /* the Intel command set, and where its own table is */
    [0x1b] = 0x45, 0x55,                   /* 4.5 to 5.5 volts */
    [0x1f] = 7, 7, 10, 0, 4, 4, 4, 0,      /* typical and longest times, as powers of 2 */
    [0x27] = 25, 2, 0, 11, 0,              /* 32 MiB, 8 or 16 bits wide, with a buffer of 2 KiB */
    [0x2c] = 1, 0xff, 0, 0, 2,             /* one region, of 256 blocks of 128 KiB */
    [0x31] = 'P', 'R', 'I', '1', '0',
    [0x3f] = 1,                            /* one protection register */
    // clang-format on
};

static void reset(void *state)
{
    Flash *flash = state;
    flash->mode = READING_ARRAY;
    flash->errors = 0;
}

static bool reads_as_memory(const void *state)
{
    return ((const Flash *)state)->mode == READING_ARRAY;
}

static uint32_t read_word(const DeviceContext *context, unsigned offset)
{
    const Flash *flash = context->state;
    unsigned index = offset / BUS_BYTES, answer = STATUS_READY | flash->errors;
    if (flash->mode == READING_IDENTIFIER)
        answer = index % 256 < sizeof identifier ? identifier[index % 256] : 0;
    else if (flash->mode == READING_QUERY)
        answer = index < sizeof query_table ? query_table[index] : 0;
    return answer << 16 | answer;
}

static void store(const DeviceContext *context, unsigned offset, const void *bytes, size_t size)
{
    context->bus->write_own(context->bus->context, context->base + offset, bytes, size);
}

static Mode start_command(Flash *flash, uint8_t command)
{
    switch (command) {
    case PROGRAM:
    case PROGRAM_ALTERNATE: return AWAITING_WORD;
    case ERASE_BLOCK: return AWAITING_ERASE_CONFIRM;
    case CHANGE_LOCK: return AWAITING_LOCK_CONFIRM;
    case PROGRAM_BUFFER: return AWAITING_COUNT;
    case READ_STATUS: return READING_STATUS;
    case READ_IDENTIFIER: return READING_IDENTIFIER;
    case READ_QUERY: return READING_QUERY;
    case CLEAR_STATUS: flash->errors = 0; return READING_ARRAY;
    default: return READING_ARRAY;
    }
}

static void erase_block(const DeviceContext *context, unsigned offset)
{
    Flash *flash = context->state;
    memset(flash->buffer, 0xff, BUFFER_BYTES);
    for (unsigned done = 0; done < BLOCK_BYTES; done += BUFFER_BYTES)
        store(context, offset - offset % BLOCK_BYTES + done, flash->buffer, BUFFER_BYTES);
}

/* The first write chooses which aligned part of the array the buffer stands for. */
static Mode fill_buffer(const DeviceContext *context, unsigned offset, const void *bytes, unsigned size)
{
    Flash *flash = context->state;
    if (flash->mode == AWAITING_FIRST_DATA) {
        flash->buffer_offset = offset - offset % BUFFER_BYTES;
        context->bus->read_own(context->bus->context, context->base + flash->buffer_offset, flash->buffer,
                               BUFFER_BYTES);
    }
    if (offset - flash->buffer_offset <= BUFFER_BYTES - size)
        memcpy(flash->buffer + (offset - flash->buffer_offset), bytes, size);
    else
        flash->errors |= STATUS_PROGRAM_ERROR;
    return --flash->writes_left ? AWAITING_DATA : AWAITING_BUFFER_CONFIRM;
}

static bool is_confirmed(Flash *flash, uint8_t command)
{
    if (command != CONFIRM)
        flash->errors |= STATUS_ERASE_ERROR | STATUS_PROGRAM_ERROR; /* together, a bad sequence */
    return command == CONFIRM;
}

static Mode take_write(const DeviceContext *context, unsigned offset, unsigned size, uint64_t value)
{
    Flash *flash = context->state;
    switch (flash->mode) {
    case AWAITING_WORD: store(context, offset, &value, size); break;
    case AWAITING_ERASE_CONFIRM:
        if (is_confirmed(flash, value))
            erase_block(context, offset);
        break;
    case AWAITING_LOCK_CONFIRM: break;
    case AWAITING_COUNT: flash->writes_left = (uint16_t)value + 1; return AWAITING_FIRST_DATA;
    case AWAITING_FIRST_DATA:
    case AWAITING_DATA: return fill_buffer(context, offset, &value, size);
    case AWAITING_BUFFER_CONFIRM:
        if (is_confirmed(flash, value) && !(flash->errors & STATUS_PROGRAM_ERROR))
            store(context, flash->buffer_offset, flash->buffer, BUFFER_BYTES);
        break;
    default: return start_command(flash, value);
    }
    return READING_STATUS;
}

/* The bus splits a wider write. */
static void write_registers(const DeviceContext *context, unsigned offset, unsigned size, uint64_t value)
{
    Flash *flash = context->state;
    for (unsigned done = 0; done < size; done += BUS_BYTES)
        flash->mode =
            take_write(context, offset + done, size < BUS_BYTES ? size : BUS_BYTES, value >> 8 * done);
}

const DeviceType cfi_flash_device = {
    .state_size = sizeof(Flash),
    .reset = reset,
    .read_word = read_word,
    .write = write_registers,
    .reads_as_memory = reads_as_memory,
};
