#include "sim/frontend/serial_terminal.h"

#include <termios.h>
#include <unistd.h>

#include "sim/frontend/cleanup.h"

static struct termios original;
static bool is_changed;

static void restore(void)
{
    if (is_changed)
        tcsetattr(STDIN_FILENO, TCSANOW, &original);
    is_changed = false;
}

static Cleanup restoration = {.undo = restore};

void serial_terminal_start(void)
{
    if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &original) != 0)
        return;
    struct termios serial = original;
    serial.c_iflag &= ~(ICRNL | INLCR | IGNCR | IXON);
    serial.c_lflag &= ~(ICANON | ECHO | IEXTEN);
    serial.c_cc[VMIN] = 1;
    serial.c_cc[VTIME] = 0;
    serial.c_cc[VSUSP] = serial.c_cc[VQUIT] = _POSIX_VDISABLE;
    is_changed = true;
    cleanup_add(&restoration);
    tcsetattr(STDIN_FILENO, TCSANOW, &serial);
}

void serial_terminal_end(void)
{
    restore();
    cleanup_cancel(&restoration);
}
