/* The PL011's errors and modem signals, seen through its loopback. The output follows its manual (DDI 0183).
 */
#include <stdio.h>

#define UART(offset) (*(volatile unsigned *)(0x09000000 + (offset)))

enum {
    DR = 0,
    RSR = 4,
    ECR = 4,
    FR = 0x18,
    LCR_H = 0x2c,
    CR = 0x30,
    IMSC = 0x38,
    RIS = 0x3c,
    MIS = 0x40,
    ICR = 0x44
};
enum {
    EIGHT_BITS = 0x60,
    FEN = 0x10,
    BRK = 1,
    ENABLED = 0x301,
    LBE = 0x80,
    DTR = 0x400,
    RTS = 0x800,
    OUT1 = 0x1000,
    OUT2 = 0x2000
};
enum { ERRORS = 0x780, OVERRUN = 0x400, MODEM = 0xf, RXFE = 0x10 };

static void show(const char *name)
{
    printf("%s: FR %03x RSR %x RIS %03x MIS %03x\n", name, UART(FR), UART(RSR), UART(RIS) & (ERRORS | MODEM),
           UART(MIS));
}

static void drain(void)
{
    printf("received");
    while (!(UART(FR) & RXFE))
        printf(" %03x", UART(DR));
    printf("\n");
}

static void clear(void)
{
    UART(ECR) = 0, UART(ICR) = 0x7ff;
}

int main(void)
{
    UART(LCR_H) = EIGHT_BITS, UART(IMSC) = OVERRUN, UART(CR) = ENABLED | LBE;
    UART(DR) = 'a';
    show("holding register full");
    UART(DR) = 'b';
    show("overrun");
    drain();
    show("after reading");
    UART(ECR) = 0;
    show("after ECR");
    UART(ICR) = OVERRUN;
    show("after ICR");
    UART(DR) = 'c';
    drain();
    UART(DR) = 'd';
    drain();

    clear();
    UART(LCR_H) = EIGHT_BITS | FEN;
    for (unsigned i = 0; i < 16; i++)
        UART(DR) = i;
    show("FIFO full");
    UART(DR) = 16;
    show("overrun");
    (void)UART(DR);
    UART(DR) = 17;
    drain();

    clear();
    UART(DR) = 'e';
    UART(LCR_H) |= BRK, UART(LCR_H) |= BRK, UART(LCR_H) &= ~BRK;
    show("break behind a byte");
    drain();
    show("break read");

    clear();
    UART(CR) |= RTS | OUT2;
    show("RTS and Out2");
    clear();
    UART(CR) ^= RTS | DTR | OUT1;
    show("DTR, Out1 and Out2");
    clear();
    UART(CR) &= ~LBE;
    show("no loopback");
    return 0;
}
