/* What the parts of the stub share. */
#pragma once

#include "halfstep/debug.h"
#include "sim/gdb/packets.h"
#include "sim/gdb/stub.h"
#include "sim/gdb/target.h"

enum { MAX_POINTS = 1024 + 64 };

/* As numbered in the Z packets. */
typedef enum PointType { POINT_SOFTWARE, POINT_HARDWARE, POINT_WRITE, POINT_READ, POINT_ACCESS } PointType;

typedef struct Point {
    PointType type;
    uint64_t address, size;
} Point;

typedef enum Motion { MOTION_STEP, MOTION_CONTINUE, MOTION_STEP_BACK, MOTION_CONTINUE_BACK } Motion;

struct GdbStub {
    GdbHost host;
    HalfstepMachine *machine;
    Target target;
    GdbPhase phase;
    bool skips_acknowledgements;
    PacketReader reader;
    Packet reply; /* the last that was sent, until the next is begun */

    Motion motion;
    char last_stop[64]; /* the reply that reported it */
    HalfstepStop obstacle_stop;
    char obstacle[1024];
    Point points[MAX_POINTS];
    unsigned point_count;
};

/* Each handles what follows the name of its packet. False gives an error reply; otherwise it has replied,
 * or will once the guest stops. */
typedef bool Handler(GdbStub *stub, Fields *fields);

/* ---- stub.c */

void send_reply(GdbStub *stub);
/* Returns true, for a Handler to end with. */
bool reply_with(GdbStub *stub, const char *text);
/* Shows text on GDB's console. Allowed only while the guest runs, and in a monitor command. */
void show_in_gdb(GdbStub *stub, const char *text);

/* ---- execution.c */

Handler handle_step, handle_continue, handle_step_with_signal, handle_continue_with_signal, handle_actions,
    handle_step_back, handle_continue_back, handle_insert_point, handle_remove_point;
void stop_at_request(GdbStub *stub);
void remove_all_points(GdbStub *stub);

/* ---- monitor.c */

Handler handle_monitor;
