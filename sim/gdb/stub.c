/* Answers GDB's packets about registers, memory and the session itself. */
#include <stdlib.h>
#include <string.h>

#include "sim/gdb/session.h"

enum { MAX_REPLY_DATA = MAX_PACKET_BYTES / 2 - 1, GUEST_PAGE_BYTES = 4096 };

static size_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

void send_reply(GdbStub *stub)
{
    packet_end(&stub->reply);
    stub->host.send(stub->host.context, stub->reply.bytes, stub->reply.length);
}

bool reply_with(GdbStub *stub, const char *text)
{
    packet_begin(&stub->reply);
    packet_put_binary(&stub->reply, text, strlen(text));
    send_reply(stub);
    return true;
}

void show_in_gdb(GdbStub *stub, const char *text)
{
    for (size_t left = strlen(text), count; left; text += count, left -= count) {
        count = smaller(left, MAX_REPLY_DATA);
        packet_begin(&stub->reply);
        packet_print(&stub->reply, "O");
        packet_put_hex(&stub->reply, text, count);
        send_reply(stub);
    }
}

/* ---- Registers */

static bool reply_with_registers(GdbStub *stub, unsigned first, unsigned count)
{
    packet_begin(&stub->reply);
    for (const HalfstepRegister *reg = stub->target.registers + first; count--; reg++) {
        uint8_t bytes[MAX_REGISTER_BYTES];
        halfstep_read_register(stub->machine, *reg, bytes);
        packet_put_hex(&stub->reply, bytes, reg->size);
    }
    send_reply(stub);
    return true;
}

/* GDB writes registers back as it found them, which must not cost the history that lies ahead. */
static bool change_register(GdbStub *stub, HalfstepRegister reg, const uint8_t *bytes)
{
    uint8_t old[MAX_REGISTER_BYTES];
    halfstep_read_register(stub->machine, reg, old);
    return memcmp(old, bytes, reg.size) == 0 || halfstep_write_register(stub->machine, reg, bytes);
}

static bool take_register_number(const GdbStub *stub, Fields *fields, uint64_t *number)
{
    return take_number(fields, number) && *number < stub->target.count;
}

static bool read_general_registers(GdbStub *stub, Fields *fields)
{
    return at_end(fields) && reply_with_registers(stub, 0, stub->target.general_count);
}

static bool read_one_register(GdbStub *stub, Fields *fields)
{
    uint64_t number;
    return take_register_number(stub, fields, &number) && at_end(fields) &&
           reply_with_registers(stub, number, 1);
}

static bool write_general_registers(GdbStub *stub, Fields *fields)
{
    const HalfstepRegister *registers = stub->target.registers;
    uint8_t values[HALFSTEP_SYSTEM][MAX_REGISTER_BYTES];
    for (unsigned i = 0; i < stub->target.general_count; i++)
        if (!take_hex(fields, values[i], registers[i].size))
            return false;
    if (!at_end(fields))
        return false;
    /* The CPSR says which banked registers the others mean, and it comes after them. */
    for (unsigned i = stub->target.general_count; i--;)
        if (!change_register(stub, registers[i], values[i]))
            return false;
    return reply_with(stub, "OK");
}

static bool write_one_register(GdbStub *stub, Fields *fields)
{
    uint64_t number;
    uint8_t bytes[MAX_REGISTER_BYTES];
    return take_register_number(stub, fields, &number) && take_text(fields, "=") &&
           take_hex(fields, bytes, stub->target.registers[number].size) && at_end(fields) &&
           change_register(stub, stub->target.registers[number], bytes) && reply_with(stub, "OK");
}

/* ---- Memory */

static bool take_range(Fields *fields, uint64_t *start, uint64_t *size)
{
    return take_number(fields, start) && take_text(fields, ",") && take_number(fields, size);
}

/* The reply may be short: it has what comes before the first page that cannot be read. */
static bool read_memory(GdbStub *stub, Fields *fields)
{
    uint64_t address, size;
    if (!take_range(fields, &address, &size) || !at_end(fields))
        return false;
    uint8_t bytes[MAX_PACKET_BYTES / 2];
    size = smaller(size, sizeof bytes);
    size_t done = 0;
    for (size_t count; done < size; done += count) {
        count = smaller(size - done, GUEST_PAGE_BYTES - (address + done) % GUEST_PAGE_BYTES);
        if (!halfstep_read_memory(stub->machine, address + done, bytes + done, count))
            break;
    }
    if (!done)
        return false;
    packet_begin(&stub->reply);
    packet_put_hex(&stub->reply, bytes, done);
    send_reply(stub);
    return true;
}

static bool write_memory(GdbStub *stub, Fields *fields, bool (*take_bytes)(Fields *, void *, size_t))
{
    uint64_t address, size;
    uint8_t bytes[MAX_PACKET_BYTES];
    return take_range(fields, &address, &size) && take_text(fields, ":") && size <= sizeof bytes &&
           take_bytes(fields, bytes, size) && at_end(fields) &&
           (!size || halfstep_write_memory(stub->machine, address, bytes, size)) && reply_with(stub, "OK");
}

static bool write_hex_memory(GdbStub *stub, Fields *fields)
{
    return write_memory(stub, fields, take_hex);
}

static bool write_binary_memory(GdbStub *stub, Fields *fields)
{
    return write_memory(stub, fields, take_binary);
}

/* ---- The session */

static bool list_features(GdbStub *stub, Fields *fields)
{
    (void)fields;
    packet_begin(&stub->reply);
    packet_print(&stub->reply,
                 "PacketSize=%x;qXfer:features:read+;QStartNoAckMode+;vContSupported+;ReverseStep+;"
                 "ReverseContinue+",
                 MAX_PACKET_BYTES);
    send_reply(stub);
    return true;
}

static bool read_description(GdbStub *stub, Fields *fields)
{
    const Target *target = &stub->target;
    uint64_t offset, size;
    if (!take_text(fields, "target.xml:") || !take_range(fields, &offset, &size) || !at_end(fields) ||
        offset > target->xml_length)
        return false;
    size = smaller(smaller(size, MAX_REPLY_DATA), target->xml_length - offset);
    packet_begin(&stub->reply);
    packet_print(&stub->reply, "%c", offset + size == target->xml_length ? 'l' : 'm');
    packet_put_binary(&stub->reply, target->xml + offset, size);
    send_reply(stub);
    return true;
}

static bool stop_acknowledging(GdbStub *stub, Fields *fields)
{
    stub->skips_acknowledgements |= at_end(fields);
    return at_end(fields) && reply_with(stub, "OK");
}

static bool repeat_last_stop(GdbStub *stub, Fields *fields)
{
    return at_end(fields) && reply_with(stub, stub->last_stop);
}

/* These may name the process, of which there is one. */
static bool end_session(GdbStub *stub, Fields *fields, GdbPhase phase)
{
    uint64_t process;
    if ((take_text(fields, ";") && !take_number(fields, &process)) || !at_end(fields))
        return false;
    stub->phase = phase;
    return true;
}

static bool detach(GdbStub *stub, Fields *fields)
{
    return end_session(stub, fields, GDB_DETACHED) && reply_with(stub, "OK");
}

static bool kill_silently(GdbStub *stub, Fields *fields)
{
    return end_session(stub, fields, GDB_KILLED);
}

static bool kill_and_confirm(GdbStub *stub, Fields *fields)
{
    return kill_silently(stub, fields) && reply_with(stub, "OK");
}

/* The first entry that a packet starts with either handles it or has its answer. */
static const struct {
    const char *name;
    Handler *handle;
    const char *answer;
} packets[] = {
    {"?", .handle = repeat_last_stop},
    {"g", .handle = read_general_registers},
    {"G", .handle = write_general_registers},
    {"p", .handle = read_one_register},
    {"P", .handle = write_one_register},
    {"m", .handle = read_memory},
    {"M", .handle = write_hex_memory},
    {"X", .handle = write_binary_memory},
    {"s", .handle = handle_step},
    {"S", .handle = handle_step_with_signal},
    {"c", .handle = handle_continue},
    {"C", .handle = handle_continue_with_signal},
    {"vCont?", .answer = "vCont;c;C;s;S"},
    {"vCont;", .handle = handle_actions},
    {"bs", .handle = handle_step_back},
    {"bc", .handle = handle_continue_back},
    {"Z", .handle = handle_insert_point},
    {"z", .handle = handle_remove_point},
    {"D", .handle = detach},
    {"k", .handle = kill_silently},
    {"vKill", .handle = kill_and_confirm},
    {"qSupported", .handle = list_features},
    {"qXfer:features:read:", .handle = read_description},
    {"QStartNoAckMode", .handle = stop_acknowledging},
    {"qRcmd,", .handle = handle_monitor},
    {"qAttached", .answer = "0"}, /* the guest was started for GDB, so leaving GDB ends it */
    {"qfThreadInfo", .answer = "m1"},
    {"qsThreadInfo", .answer = "l"},
    {"H", .answer = "OK"},
    {"T", .answer = "OK"},
};

static bool dispatch(GdbStub *stub)
{
    Fields fields = {stub->reader.body, stub->reader.body + stub->reader.length};
    for (size_t i = 0; i < sizeof packets / sizeof *packets; i++)
        if (take_text(&fields, packets[i].name))
            return packets[i].handle ? packets[i].handle(stub, &fields) : reply_with(stub, packets[i].answer);
    return reply_with(stub, ""); /* which means that the packet is not supported */
}

static void acknowledge(GdbStub *stub, char verdict)
{
    if (!stub->skips_acknowledgements)
        stub->host.send(stub->host.context, &verdict, 1);
}

static void answer(GdbStub *stub, Arrival arrival)
{
    /* GDB waits for the guest to stop before it says more. A script may not, and its step has to be taken
     * even if an earlier halfstep_interrupt() uses up one try. */
    for (unsigned tries = 0; tries < 2; tries++)
        gdb_advance(stub);
    stop_at_request(stub);
    if (stub->phase != GDB_STOPPED)
        return;
    acknowledge(stub, '+');
    if (arrival == ARRIVED_OVERSIZED || !dispatch(stub))
        reply_with(stub, "E01");
}

void gdb_receive(GdbStub *stub, const void *bytes, size_t size)
{
    for (const uint8_t *byte = bytes; size-- && stub->phase <= GDB_RUNNING; byte++) {
        Arrival arrival = packet_read_byte(&stub->reader, *byte);
        if (arrival == ARRIVED_PACKET || arrival == ARRIVED_OVERSIZED)
            answer(stub, arrival);
        else if (arrival == ARRIVED_DAMAGED)
            acknowledge(stub, '-');
        else if (arrival == ARRIVED_INTERRUPT)
            stop_at_request(stub);
        else if (arrival == ARRIVED_REFUSAL && !stub->skips_acknowledgements)
            stub->host.send(stub->host.context, stub->reply.bytes, stub->reply.length);
    }
}

GdbStub *gdb_open(const GdbHost *host)
{
    GdbStub *stub = malloc(sizeof *stub);
    if (!stub)
        return NULL;
    *stub = (GdbStub){.host = *host, .machine = host->machine, .last_stop = "T05thread:1;"};
    if (target_describe(&stub->target, host->machine))
        return stub;
    gdb_close(stub);
    return NULL;
}

void gdb_close(GdbStub *stub)
{
    remove_all_points(stub);
    target_free(&stub->target);
    free(stub);
}

GdbPhase gdb_phase(const GdbStub *stub)
{
    return stub->phase;
}

const char *gdb_obstacle(const GdbStub *stub, HalfstepStop *stop)
{
    *stop = stub->obstacle_stop;
    return stub->obstacle[0] ? stub->obstacle : NULL;
}
