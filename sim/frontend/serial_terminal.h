/* Firmware and kernels echo and edit their own input, and so want the user's terminal to act as a serial
 * line. */
#pragma once

/* Passes each key on at once and unchanged, except Ctrl-C. Does nothing unless standard input is a terminal
 * that has halfstep in the foreground. */
void serial_terminal_start(void);
void serial_terminal_end(void);
