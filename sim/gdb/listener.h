/* Where GDB connects: a TCP port on the loopback interface, or a Unix socket. */
#pragma once

#include "sim/frontend/cleanup.h"

typedef struct Listener {
    int descriptor;
    bool is_file;   /* a socket that this process made, and removes when it closes */
    char name[128]; /* as GDB's `target remote` takes it */
    Cleanup removal;
} Listener;

/* `place` is PORT, :PORT, localhost:PORT or a path. Reports a failure on standard error. */
bool listener_open(Listener *listener, const char *place);
/* A connection's descriptor, or -1. */
int listener_accept(const Listener *listener);
void listener_close(Listener *listener);
