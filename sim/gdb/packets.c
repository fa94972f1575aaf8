#include "sim/gdb/packets.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CONTROL_C = 3, ESCAPE = '}', ESCAPE_FLIP = 0x20 };

static const char hex_digits[] = "0123456789abcdef";

/* Or -1. */
static int digit_value(char digit)
{
    const char *found = digit ? strchr(hex_digits, tolower((unsigned char)digit)) : NULL;
    return found ? (int)(found - hex_digits) : -1;
}

static Received check_packet(const PacketReader *reader)
{
    uint8_t checksum;
    if (!take_hex(&(Fields){reader->checksum, reader->checksum + 2}, &checksum, 1) || checksum != reader->sum)
        return RECEIVED_DAMAGED;
    return reader->length > MAX_PACKET_BYTES ? RECEIVED_OVERSIZED : RECEIVED_PACKET;
}

Received packet_read_byte(PacketReader *reader, uint8_t byte)
{
    /* It is escaped within a packet, so wherever it comes it starts a new one. */
    if (byte == '$') {
        reader->place = IN_BODY;
        reader->length = reader->sum = 0;
        return RECEIVED_NOTHING;
    }
    switch (reader->place) {
    case BETWEEN_PACKETS:
        return byte == CONTROL_C ? RECEIVED_INTERRUPT : byte == '-' ? RECEIVED_NAK : RECEIVED_NOTHING;
    case IN_BODY:
        if (byte == '#') {
            reader->place = AT_CHECKSUM;
            break;
        }
        if (reader->length < MAX_PACKET_BYTES)
            reader->body[reader->length] = (char)byte;
        reader->length += reader->length <= MAX_PACKET_BYTES;
        reader->sum += byte;
        break;
    case AT_CHECKSUM:
        reader->checksum[0] = (char)byte;
        reader->place = IN_CHECKSUM;
        break;
    case IN_CHECKSUM:
        reader->checksum[1] = (char)byte;
        reader->place = BETWEEN_PACKETS;
        return check_packet(reader);
    }
    return RECEIVED_NOTHING;
}

bool take_text(Fields *fields, const char *text)
{
    size_t length = strlen(text);
    if ((size_t)(fields->end - fields->next) < length || memcmp(fields->next, text, length) != 0)
        return false;
    fields->next += length;
    return true;
}

bool take_number(Fields *fields, uint64_t *value)
{
    const char *next = fields->next;
    uint64_t number = 0;
    for (; next < fields->end && digit_value(*next) >= 0; next++) {
        if (number >> 60)
            return false;
        number = number << 4 | digit_value(*next);
    }
    if (next == fields->next)
        return false;
    fields->next = next;
    *value = number;
    return true;
}

bool take_hex(Fields *fields, void *bytes, size_t size)
{
    if ((size_t)(fields->end - fields->next) / 2 < size)
        return false;
    for (size_t i = 0; i < size; i++) {
        int high = digit_value(fields->next[2 * i]), low = digit_value(fields->next[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        ((uint8_t *)bytes)[i] = high << 4 | low;
    }
    fields->next += 2 * size;
    return true;
}

bool take_binary(Fields *fields, void *bytes, size_t size)
{
    const char *next = fields->next;
    for (size_t i = 0; i < size; i++) {
        bool is_escaped = next < fields->end && *next == ESCAPE;
        next += is_escaped;
        if (next == fields->end)
            return false;
        ((uint8_t *)bytes)[i] = *next++ ^ (is_escaped ? ESCAPE_FLIP : 0);
    }
    fields->next = next;
    return true;
}

static void put(Packet *packet, char letter)
{
    if (packet->length <= MAX_PACKET_BYTES)
        packet->bytes[packet->length++] = letter;
}

void packet_begin(Packet *packet)
{
    packet->length = 0;
    put(packet, '$');
}

void packet_print(Packet *packet, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    packet_put_binary(packet, text, strlen(text));
}

void packet_put_hex(Packet *packet, const void *bytes, size_t size)
{
    for (const uint8_t *byte = bytes; size--; byte++) {
        put(packet, hex_digits[*byte >> 4]);
        put(packet, hex_digits[*byte & 15]);
    }
}

void packet_put_binary(Packet *packet, const void *bytes, size_t size)
{
    for (const char *byte = bytes; size--; byte++) {
        bool needs_escape = *byte == '$' || *byte == '#' || *byte == '*' || *byte == ESCAPE;
        if (needs_escape)
            put(packet, ESCAPE);
        put(packet, (char)(*byte ^ (needs_escape ? ESCAPE_FLIP : 0)));
    }
}

void packet_end(Packet *packet)
{
    uint8_t sum = 0;
    for (size_t i = 1; i < packet->length; i++)
        sum += packet->bytes[i];
    packet->bytes[packet->length++] = '#';
    packet->bytes[packet->length++] = hex_digits[sum >> 4];
    packet->bytes[packet->length++] = hex_digits[sum & 15];
}
