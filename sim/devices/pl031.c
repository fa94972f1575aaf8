/* A PL031 real-time clock. It counts the guest's seconds from the same date in every run. */
#include "isa/system/system.h"
#include "sim/devices/device.h"

typedef struct Clock {
    uint32_t offset; /* of the counter from the seconds since reset */
    uint32_t match, load;
    uint64_t alarm; /* the second since reset at which the counter reaches `match`, or DEVICE_NEVER */
    bool is_raised, is_unmasked;
} Clock;

enum { DR = 0x00, MR = 0x04, LR = 0x08, CR = 0x0c, IMSC = 0x10, RIS = 0x14, MIS = 0x18, ICR = 0x1c };
enum { SECOND = 1000000000 };

static void reset(void *state)
{
    *(Clock *)state = (Clock){.offset = GUEST_START_TIME, .alarm = DEVICE_NEVER};
}

/* Raises the alarm if it is due, and returns the seconds since reset. */
static uint64_t catch_up(const DeviceContext *context)
{
    Clock *clock = context->state;
    uint64_t now = cpu_nanoseconds(context->cpu) / SECOND;
    if (now >= clock->alarm) {
        clock->is_raised = true;
        clock->alarm = DEVICE_NEVER;
    }
    return now;
}

static bool interrupt_level(const void *state)
{
    const Clock *clock = state;
    return clock->is_raised && clock->is_unmasked;
}

static uint32_t read_word(const DeviceContext *context, unsigned offset)
{
    const Clock *clock = context->state;
    uint64_t now = catch_up(context);
    switch (offset) {
    case DR: return now + clock->offset;
    case MR: return clock->match;
    case LR: return clock->load;
    case CR: return 1; /* it has been started, and cannot be stopped */
    case IMSC: return clock->is_unmasked;
    case RIS: return clock->is_raised;
    case MIS: return interrupt_level(clock);
    default: return primecell_identification(0x00141031, offset);
    }
}

static void write_word(const DeviceContext *context, unsigned offset, uint32_t value, uint32_t mask)
{
    Clock *clock = context->state;
    uint64_t now = catch_up(context);
    if (!(mask & 1))
        return;
    switch (offset) {
    case MR: clock->match = value; break;
    case LR: clock->offset = (clock->load = value) - now; break;
    case IMSC: clock->is_unmasked = value & 1; break;
    case ICR: clock->is_raised &= !(value & 1); break;
    }
    if (offset == MR || offset == LR)
        clock->alarm = now + (uint32_t)(clock->match - clock->offset - now);
}

static uint64_t poll(const DeviceContext *context)
{
    const Clock *clock = context->state;
    if (!clock->is_unmasked)
        return DEVICE_NEVER;
    catch_up(context);
    if (clock->is_raised || clock->alarm > UINT64_MAX / SECOND)
        return DEVICE_NEVER;
    return context->cpu->steps + (clock->alarm * SECOND - cpu_nanoseconds(context->cpu));
}

const DeviceType pl031_device = {
    .state_size = sizeof(Clock),
    .reset = reset,
    .read_word = read_word,
    .write_word = write_word,
    .interrupt_level = interrupt_level,
    .poll = poll,
    .has_alarm = true,
};
