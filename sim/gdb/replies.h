/* Sending packets to GDB. */
#pragma once

#include "sim/gdb/host.h"
#include "sim/gdb/packets.h"

typedef struct Replies {
    const GdbHost *host;
    Packet packet; /* the last that was sent, until the next is begun */
} Replies;

/* Ends the packet that has been put together, and sends it. */
void send_reply(Replies *replies);
/* For when GDB says that the last packet was damaged. */
void resend_reply(const Replies *replies);
/* Returns true, for a packet's handler to end with. */
bool reply_with(Replies *replies, const char *text);
/* Shows text on GDB's console. Allowed only while the guest runs, and in a monitor command. */
void show_in_gdb(Replies *replies, const char *text);

/* The most bytes that a reply can carry after its first letter, at two characters for each. */
enum { MAX_REPLY_DATA = MAX_PACKET_BYTES / 2 - 1 };
