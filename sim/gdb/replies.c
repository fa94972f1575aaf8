#include "sim/gdb/replies.h"

#include <string.h>

void resend_reply(const Replies *replies)
{
    replies->host->send(replies->host->context, replies->packet.bytes, replies->packet.length);
}

void send_reply(Replies *replies)
{
    packet_end(&replies->packet);
    resend_reply(replies);
}

bool reply_with(Replies *replies, const char *text)
{
    packet_begin(&replies->packet);
    packet_put_binary(&replies->packet, text, strlen(text));
    send_reply(replies);
    return true;
}

void show_in_gdb(Replies *replies, const char *text)
{
    for (size_t left = strlen(text), count; left; text += count, left -= count) {
        count = left < MAX_REPLY_DATA ? left : MAX_REPLY_DATA;
        packet_begin(&replies->packet);
        packet_print(&replies->packet, "O");
        packet_put_hex(&replies->packet, text, count);
        send_reply(replies);
    }
}
