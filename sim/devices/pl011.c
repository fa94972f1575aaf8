/* A PL011 UART on the guest's console. It transmits at once, and needs no set-up. */
#include <string.h>

#include "sim/devices/device.h"

enum { UART_FIFO_BYTES = 16 };

typedef struct Uart {
    uint32_t settings[0x4c / 4];    /* the registers that only hold what is written, by offset */
    uint32_t raised;                /* UARTRIS */
    uint16_t fifo[UART_FIFO_BYTES]; /* each entry as UARTDR gives it, with its error bits */
    uint8_t fifo_count;
    uint8_t status;     /* UARTRSR */
    bool has_lost_byte; /* the next to enter the FIFO carries the overrun bit */
    bool input_ended;
    bool is_reader;     /* the guest has shown that it wants input */
    bool checked_flags; /* it has read the flags since it last transmitted */
    bool took_byte;     /* it has read one since it last cleared the receive interrupt */
    uint64_t next_poll; /* the step count before which the console is not asked again */
} Uart;

enum {
    DR = 0x00,
    RSR = 0x04,
    ECR = 0x04,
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
enum { DR_BE = 0x400, DR_OE = 0x800, RSR_BE = 4, RSR_OE = 8, LCR_BRK = 1, LCR_FEN = 0x10 };
enum { FR_CTS = 1, FR_DSR = 2, FR_DCD = 4, FR_RXFE = 0x10, FR_RXFF = 0x40, FR_TXFE = 0x80, FR_RI = 0x100 };
enum { CR_LOOPBACK = 0x80, CR_DTR = 0x400, CR_RTS = 0x800, CR_OUT1 = 0x1000, CR_OUT2 = 0x2000 };
enum { INTERRUPT_RI = 1, INTERRUPT_CTS = 2, INTERRUPT_DCD = 4, INTERRUPT_DSR = 8 };
enum {
    INTERRUPT_RX = 0x10,
    INTERRUPT_TX = 0x20,
    INTERRUPT_TIMEOUT = 0x40,
    INTERRUPT_BREAK = 0x200,
    INTERRUPT_OVERRUN = 0x400
};
enum { INTERRUPTS_OF_INPUT = INTERRUPT_RX | INTERRUPT_TIMEOUT };

/* The steps between two requests to a console that has nothing ready. */
enum { POLL_INTERVAL = 100000 };

static const uint16_t setting_bits[] = {
    [ILPR / 4] = 0xff, [IBRD / 4] = 0xffff, [FBRD / 4] = 0x3f,  [LCR_H / 4] = 0xff,
    [CR / 4] = 0xffff, [IFLS / 4] = 0x3f,   [IMSC / 4] = 0x7ff, [DMACR / 4] = 0x7,
};

/* No modem is attached, but in loopback each control output drives a status input. */
static const struct {
    uint16_t output, flag, interrupt;
} modem_lines[] = {
    {CR_RTS, FR_CTS, INTERRUPT_CTS},
    {CR_DTR, FR_DSR, INTERRUPT_DSR},
    {CR_OUT1, FR_DCD, INTERRUPT_DCD},
    {CR_OUT2, FR_RI, INTERRUPT_RI},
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

static bool is_looped_back(const Uart *uart)
{
    return uart->settings[CR / 4] & CR_LOOPBACK;
}

/* The console never overruns the receiver: its input waits until the FIFO is empty. */
static bool listens_to_console(const Uart *uart)
{
    return !uart->fifo_count && !uart->input_ended && !is_looped_back(uart);
}

/* Whether input that has yet to arrive would raise the interrupt. */
static bool awaits_input(const Uart *uart)
{
    return uart->settings[IMSC / 4] & INTERRUPTS_OF_INPUT && listens_to_console(uart);
}

/* No time passes between bytes, so a driver that waits only for the timeout gets it at once. */
static void note_arrival(Uart *uart)
{
    bool wants_only_timeout = (uart->settings[IMSC / 4] & INTERRUPTS_OF_INPUT) == INTERRUPT_TIMEOUT;
    uart->raised |= INTERRUPT_RX | (wants_only_timeout ? INTERRUPT_TIMEOUT : 0);
}

static void put_in_fifo(Uart *uart, uint16_t entry)
{
    if (uart->fifo_count >= fifo_depth(uart)) {
        uart->has_lost_byte = true;
        uart->status |= RSR_OE;
        uart->raised |= INTERRUPT_OVERRUN;
        return;
    }
    uart->fifo[uart->fifo_count++] = entry | (uart->has_lost_byte ? DR_OE : 0);
    uart->has_lost_byte = false;
    uart->raised |= entry & DR_BE ? INTERRUPT_BREAK : 0;
    note_arrival(uart);
}

static void receive(const DeviceContext *context, bool wait)
{
    Uart *uart = context->state;
    if (!listens_to_console(uart) || (!wait && context->cpu->steps < uart->next_poll))
        return;
    uint8_t bytes[UART_FIFO_BYTES];
    ptrdiff_t count = context->console->read(context->console->context, bytes, fifo_depth(uart), wait);
    for (ptrdiff_t i = 0; i < count; i++)
        put_in_fifo(uart, bytes[i]);
    if (count == 0)
        uart->input_ended = true;
    else if (count < 0)
        uart->next_poll = context->cpu->steps + POLL_INTERVAL;
}

static uint32_t read_data(const DeviceContext *context)
{
    Uart *uart = context->state;
    uart->is_reader = true;
    receive(context, false);
    if (!uart->fifo_count)
        return 0;
    uint16_t entry = uart->fifo[0];
    memmove(uart->fifo, uart->fifo + 1, --uart->fifo_count * sizeof entry);
    uart->status = (uart->status & RSR_OE) | (entry & DR_BE ? RSR_BE : 0);
    uart->raised &= ~INTERRUPTS_OF_INPUT;
    if (uart->fifo_count)
        note_arrival(uart);
    uart->took_byte = true;
    return entry;
}

static uint32_t modem_flags(const Uart *uart)
{
    uint32_t flags = 0;
    for (size_t i = 0; is_looped_back(uart) && i < sizeof modem_lines / sizeof *modem_lines; i++)
        flags |= uart->settings[CR / 4] & modem_lines[i].output ? modem_lines[i].flag : 0;
    return flags;
}

/* A program that only prints checks the flags once for each byte, and leaves the console's input alone. */
static uint32_t read_flags(const DeviceContext *context)
{
    Uart *uart = context->state;
    if (uart->is_reader || uart->checked_flags)
        receive(context, false);
    uart->checked_flags = true;
    return FR_TXFE | modem_flags(uart) | (uart->fifo_count ? 0 : FR_RXFE) |
           (uart->fifo_count >= fifo_depth(uart) ? FR_RXFF : 0);
}

static uint32_t read_word(const DeviceContext *context, unsigned offset)
{
    Uart *uart = context->state;
    switch (offset) {
    case DR: return read_data(context);
    case RSR: return uart->status;
    case FR: return read_flags(context);
    case RIS: receive(context, false); return uart->raised;
    case MIS: return uart->raised & uart->settings[IMSC / 4];
    case ID ... 0xfff: return primecell_identification(0x00141011, offset);
    default: return offset <= DMACR ? uart->settings[offset / 4] : 0;
    }
}

static void transmit(const DeviceContext *context, uint8_t byte)
{
    Uart *uart = context->state;
    uart->raised |= INTERRUPT_TX;
    uart->checked_flags = false;
    if (is_looped_back(uart))
        put_in_fifo(uart, byte);
    else
        context->console->write(context->console->context, &byte, 1);
}

/* On a real line the next byte comes long after a handler has read one and cleared the interrupt. Here it may
 * be waiting already, and its interrupt must not be lost. */
static void clear_interrupts(Uart *uart, uint32_t which)
{
    uart->raised &= ~which;
    if (which & INTERRUPTS_OF_INPUT) {
        if (uart->took_byte && uart->fifo_count)
            note_arrival(uart);
        uart->took_byte = false;
    }
}

static void write_setting(Uart *uart, unsigned offset, uint32_t value)
{
    uint32_t old_flags = modem_flags(uart), old_line_control = uart->settings[LCR_H / 4];
    uart->settings[offset / 4] = value & setting_bits[offset / 4];
    for (size_t i = 0; i < sizeof modem_lines / sizeof *modem_lines; i++)
        uart->raised |= (modem_flags(uart) ^ old_flags) & modem_lines[i].flag ? modem_lines[i].interrupt : 0;
    /* A break of any length arrives as one zero byte. */
    if (is_looped_back(uart) && uart->settings[LCR_H / 4] & ~old_line_control & LCR_BRK)
        put_in_fifo(uart, DR_BE);
}

static void write_word(const DeviceContext *context, unsigned offset, uint32_t value, uint32_t mask)
{
    Uart *uart = context->state;
    if (!(mask & 1))
        return;
    if (offset == DR)
        transmit(context, value);
    else if (offset == ECR)
        uart->status = 0;
    else if (offset == ICR)
        clear_interrupts(uart, value);
    else if (offset <= DMACR)
        write_setting(uart, offset, value);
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
    .read_word = read_word,
    .write_word = write_word,
    .interrupt_level = interrupt_level,
    .poll = poll,
    .wait_for_input = wait_for_input,
};
