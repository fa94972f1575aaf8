/* A PL011 UART on the guest's console. It transmits at once, and needs no set-up. */
#pragma once

#include "halfstep.h"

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

void uart_reset(Uart *uart);
uint32_t uart_read(HalfstepMachine *machine, unsigned offset);
void uart_write(HalfstepMachine *machine, unsigned offset, uint32_t value);
bool uart_interrupt(const Uart *uart);
/* Whether input that has yet to arrive would raise the interrupt. */
bool uart_awaits_input(const Uart *uart);
/* Takes input from the console if the FIFO is empty. */
void uart_receive(HalfstepMachine *machine, bool wait);
