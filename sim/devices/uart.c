#include "sim/devices/uart.h"

#include <string.h>

#include "sim/core/machine.h"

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

void uart_reset(Uart *uart)
{
    *uart = (Uart){.settings = {[CR / 4] = 0x300, [IFLS / 4] = 0x12}};
}

static unsigned fifo_depth(const Uart *uart)
{
    return uart->settings[LCR_H / 4] & LCR_FEN ? UART_FIFO_BYTES : 1;
}

bool uart_interrupt(const Uart *uart)
{
    return uart->raised & uart->settings[IMSC / 4];
}

bool uart_awaits_input(const Uart *uart)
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

void uart_receive(HalfstepMachine *machine, bool wait)
{
    Uart *uart = &machine->devices.uart;
    if (uart->fifo_count || uart->input_ended || (!wait && machine->cpu.steps < uart->next_poll))
        return;
    ptrdiff_t count = console_read(machine, uart->fifo, fifo_depth(uart), wait);
    if (count > 0)
        note_arrival(uart, count);
    else if (count == 0)
        uart->input_ended = true;
    else
        uart->next_poll = machine->cpu.steps + POLL_INTERVAL;
}

static uint32_t read_data(HalfstepMachine *machine)
{
    Uart *uart = &machine->devices.uart;
    uart->is_reader = true;
    uart_receive(machine, false);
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
static uint32_t read_flags(HalfstepMachine *machine)
{
    Uart *uart = &machine->devices.uart;
    if (uart->is_reader || uart->checked_flags)
        uart_receive(machine, false);
    uart->checked_flags = true;
    return FR_TXFE | (uart->fifo_count ? 0 : FR_RXFE) | (uart->fifo_count >= fifo_depth(uart) ? FR_RXFF : 0);
}

uint32_t uart_read(HalfstepMachine *machine, unsigned offset)
{
    static const uint8_t identification[] = {0x11, 0x10, 0x14, 0x00, 0x0d, 0xf0, 0x05, 0xb1};
    Uart *uart = &machine->devices.uart;
    switch (offset) {
    case DR: return read_data(machine);
    case FR: return read_flags(machine);
    case RIS: uart_receive(machine, false); return uart->raised;
    case MIS: return uart->raised & uart->settings[IMSC / 4];
    case ID ... 0xfff: return identification[(offset - ID) / 4];
    default: return offset <= DMACR ? uart->settings[offset / 4] : 0;
    }
}

static void transmit(HalfstepMachine *machine, uint8_t byte)
{
    Uart *uart = &machine->devices.uart;
    uart->raised |= INTERRUPT_TX;
    uart->checked_flags = false;
    if (!(uart->settings[CR / 4] & CR_LOOPBACK)) {
        console_write(machine, &byte, 1);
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

void uart_write(HalfstepMachine *machine, unsigned offset, uint32_t value)
{
    Uart *uart = &machine->devices.uart;
    if (offset == DR)
        transmit(machine, value);
    else if (offset == ICR)
        clear_interrupts(uart, value);
    else if (offset <= DMACR)
        uart->settings[offset / 4] = value & setting_bits[offset / 4];
}
