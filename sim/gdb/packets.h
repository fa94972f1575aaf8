/* The framing of GDB's remote protocol, and the encodings within a packet. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_PACKET_BYTES = 0x4000 };

typedef enum Received {
    RECEIVED_NOTHING,
    RECEIVED_PACKET,
    RECEIVED_DAMAGED,   /* the checksum is wrong */
    RECEIVED_OVERSIZED, /* whole, but longer than GDB was told that a packet may be */
    RECEIVED_INTERRUPT,
    RECEIVED_NAK, /* GDB wants the last packet again */
} Received;

typedef struct PacketReader {
    enum { BETWEEN_PACKETS, IN_BODY, AT_CHECKSUM, IN_CHECKSUM } place;
    uint8_t sum;
    char checksum[2];
    size_t length;
    char body[MAX_PACKET_BYTES];
} PacketReader;

Received packet_read_byte(PacketReader *reader, uint8_t byte);

/* What is left of a packet's body. Each `take` moves on only if it succeeds. */
typedef struct Fields {
    const char *next, *end;
} Fields;

static inline bool at_end(const Fields *fields)
{
    return fields->next == fields->end;
}

bool take_text(Fields *fields, const char *text);
bool take_number(Fields *fields, uint64_t *value);
/* These take exactly `size` bytes, written as pairs of hex digits or as escaped binary. */
bool take_hex(Fields *fields, void *bytes, size_t size);
bool take_binary(Fields *fields, void *bytes, size_t size);

/* A packet on its way out. What does not fit is left off, so callers bound what they put. */
typedef struct Packet {
    size_t length;
    char bytes[1 + MAX_PACKET_BYTES + 3];
} Packet;

void packet_begin(Packet *packet);
void packet_print(Packet *packet, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Each of these takes at most two characters for a byte. */
void packet_put_hex(Packet *packet, const void *bytes, size_t size);
void packet_put_binary(Packet *packet, const void *bytes, size_t size);
void packet_end(Packet *packet);
