/* A PL011 UART on the guest's console. It transmits at once, and needs no set-up. */
#include <string.h>

#include "sim/devices/device.h"

enum { UART_FIFO_BYTES = 16 };

typedef struct Uart {
    uint32_t settings[0x4c / 4]; /* the registers that only hold what is written, by offset */
    uint32_t raised;             /* UARTRIS */
    uint8_t fifo[UART_FIFO_BYTES];
    uint8_t fifo_count;
    bool input_ended;
    bool is_reader;     /* the guest has shown that it wants input */
    bool checked_flags; /* it has read the flags since it last transmitted */
    bool took_byte;     /* it has read one since it last cleared the receive interrupt */
    uint64_t next_poll; /* the step count before which the console is not asked again */
} Uart;

enum {
    DR = 0x00,
    FR = 0x18,
    ILPR = 0x20,
    IBRD = 0x24,
    FBRD = 0x28,
    LCR_H = 0x2c,
    CR = 0x30,
    IFLS = 0x34,
    IMSC = 0x38,
    RIS = 0x3c,
    MIS = 0x40,
    ICR = 0x44,
    DMACR = 0x48,
    ID = 0xfe0,
};
enum { FR_RXFE = 0x10, FR_RXFF = 0x40, FR_TXFE = 0x80, LCR_FEN = 0x10, CR_LOOPBACK = 0x80 };
enum { INTERRUPT_RX = 0x10, INTERRUPT_TX = 0x20, INTERRUPT_TIMEOUT = 0x40 };
enum { INTERRUPTS_OF_INPUT = INTERRUPT_RX | INTERRUPT_TIMEOUT };

/* The steps between two requests to a console that has nothing ready. */
enum { POLL_INTERVAL = 100000 };

static const uint16_t setting_bits[] = {
    [ILPR / 4] = 0xff, [IBRD / 4] = 0xffff, [FBRD / 4] = 0x3f,  [LCR_H / 4] = 0xff,
    [CR / 4] = 0xffff, [IFLS / 4] = 0x3f,   [IMSC / 4] = 0x7ff, [DMACR / 4] = 0x7,
};

static void reset(void *state)
{
    *(Uart *)state = (Uart){.settings = {[CR / 4] = 0x300, [IFLS / 4] = 0x12}};
}

static unsigned fifo_depth(const Uart *uart)
{
    return uart->settings[LCR_H / 4] & LCR_FEN ? UART_FIFO_BYTES : 1;
}

static bool interrupt_level(const void *state)
{
    const Uart *uart = state;
    return uart->raised & uart->settings[IMSC / 4];
}

/* Whether input that has yet to arrive would raise the interrupt. */
static bool awaits_input(const Uart *uart)
{
    return uart->settings[IMSC / 4] & INTERRUPTS_OF_INPUT && !uart->fifo_count && !uart->input_ended;
}

/* No time passes between bytes, so a driver that waits only for the timeout gets it at once. */
static void note_arrival(Uart *uart, unsigned count)
{
    uart->fifo_count += count;
    bool wants_only_timeout = (uart->settings[IMSC / 4] & INTERRUPTS_OF_INPUT) == INTERRUPT_TIMEOUT;
    uart->raised |= INTERRUPT_RX | (wants_only_timeout ? INTERRUPT_TIMEOUT : 0);
}

/* Takes input from the console if the FIFO is empty. */
static void receive(const DeviceContext *context, bool wait)
{
    Uart *uart = context->state;
    if (uart->fifo_count || uart->input_ended || (!wait && context->cpu->steps < uart->next_poll))
        return;
    ptrdiff_t count = context->console->read(context->console->context, uart->fifo, fifo_depth(uart), wait);
    if (count > 0)
        note_arrival(uart, count);
    else if (count == 0)
        uart->input_ended = true;
    else
        uart->next_poll = context->cpu->steps + POLL_INTERVAL;
}

static uint32_t read_data(const DeviceContext *context)
{
    Uart *uart = context->state;
    uart->is_reader = true;
    receive(context, false);
    if (!uart->fifo_count)
        return 0;
    uint8_t byte = uart->fifo[0];
    memmove(uart->fifo, uart->fifo + 1, --uart->fifo_count);
    uart->raised &= ~INTERRUPTS_OF_INPUT;
    if (uart->fifo_count)
        note_arrival(uart, 0);
    uart->took_byte = true;
    return byte;
}

/* A program that only prints checks the flags once for each byte, and leaves the console's input alone. */
static uint32_t read_flags(const DeviceContext *context)
{
    Uart *uart = context->state;
    if (uart->is_reader || uart->checked_flags)
        receive(context, false);
    uart->checked_flags = true;
    return FR_TXFE | (uart->fifo_count ? 0 : FR_RXFE) | (uart->fifo_count >= fifo_depth(uart) ? FR_RXFF : 0);
}

static uint32_t read_word(const DeviceContext *context, unsigned offset)
{
    static const uint8_t identification[] = {0x11, 0x10, 0x14, 0x00, 0x0d, 0xf0, 0x05, 0xb1};
    Uart *uart = context->state;
    switch (offset) {
    case DR: return read_data(context);
    case FR: return read_flags(context);
    case RIS: receive(context, false); return uart->raised;
    case MIS: return uart->raised & uart->settings[IMSC / 4];
    case ID ... 0xfff: return identification[(offset - ID) / 4];
    default: return offset <= DMACR ? uart->settings[offset / 4] : 0;
    }
}

static void transmit(const DeviceContext *context, uint8_t byte)
{
    Uart *uart = context->state;
    uart->raised |= INTERRUPT_TX;
    uart->checked_flags = false;
    if (!(uart->settings[CR / 4] & CR_LOOPBACK)) {
        context->console->write(context->console->context, &byte, 1);
    } else if (uart->fifo_count < fifo_depth(uart)) {
        uart->fifo[uart->fifo_count] = byte;
        note_arrival(uart, 1);
    }
}

/* On a real line the next byte comes long after a handler has read one and cleared the interrupt. Here it may
 * be waiting already, and its interrupt must not be lost. */
static void clear_interrupts(Uart *uart, uint32_t which)
{
    uart->raised &= ~which;
    if (which & INTERRUPTS_OF_INPUT) {
        if (uart->took_byte && uart->fifo_count)
            note_arrival(uart, 0);
        uart->took_byte = false;
    }
}

static void write_word(const DeviceContext *context, unsigned offset, uint32_t value, uint32_t mask)
{
    Uart *uart = context->state;
    if (!(mask & 1))
        return;
    if (offset == DR)
        transmit(context, value);
    else if (offset == ICR)
        clear_interrupts(uart, value);
    else if (offset <= DMACR)
        uart->settings[offset / 4] = value & setting_bits[offset / 4];
}

static uint64_t read_registers(const DeviceContext *context, unsigned offset, unsigned size)
{
    return read_words(context, read_word, offset, size);
}

static void write_registers(const DeviceContext *context, unsigned offset, unsigned size, uint64_t value)
{
    write_words(context, write_word, offset, size, value);
}

static uint64_t poll(const DeviceContext *context)
{
    const Uart *uart = context->state;
    if (awaits_input(uart))
        receive(context, false);
    return awaits_input(uart) ? uart->next_poll : DEVICE_NEVER;
}

static bool wait_for_input(const DeviceContext *context)
{
    const Uart *uart = context->state;
    if (!awaits_input(uart))
        return false;
    receive(context, true);
    return !uart->input_ended;
}

const DeviceType pl011_device = {
    .state_size = sizeof(Uart),
    .reset = reset,
    .read = read_registers,
    .write = write_registers,
    .interrupt_level = interrupt_level,
    .poll = poll,
    .wait_for_input = wait_for_input,
};
