#include "sim/boards/devices.h"

#include <stdlib.h>
#include <string.h>

#include "isa/system/exceptions/exceptions.h"
#include "isa/system/registers/pmu.h"

static size_t room_for_state(const DeviceRow *row)
{
    return (row->type->state_size + _Alignof(max_align_t) - 1) & -_Alignof(max_align_t);
}

static ptrdiff_t read_nothing(void *context, void *bytes, size_t size, bool wait)
{
    (void)context, (void)bytes, (void)size, (void)wait;
    return 0;
}

bool devices_init(Devices *devices, const BoardType *board, HalfstepConsole console, DeviceBus bus)
{
    *devices = (Devices){.board = board, .console = console, .console_without_input = console, .bus = bus};
    devices->console_without_input.read = read_nothing;
    devices->list = calloc(board->device_count + 1, sizeof(Device));
    devices->states = malloc(1); /* never null, as checkpoints copy it even if it is empty */
    return devices->list && devices->states;
}

Device *devices_add(Devices *devices, const DeviceRow *row)
{
    uint8_t *state = realloc(devices->states, devices->states_size + room_for_state(row));
    if (!state)
        return NULL;
    devices->states = state;
    devices->states_size += room_for_state(row);
    Device *device = devices->list;
    for (; device->row; state += room_for_state(device++->row))
        device->state = state;
    *device = (Device){.row = row, .state = memset(state, 0, room_for_state(row))};
    row->type->reset(state);
    if (row->type->controller)
        devices->controller = device;
    return device;
}

void devices_free(Devices *devices)
{
    free(devices->list);
    free(devices->states);
}

void devices_reset(Devices *devices)
{
    for (Device *device = devices->list; device->row; device++) {
        device->row->type->reset(device->state);
        device->is_idle = false;
    }
}

void devices_restore(Devices *devices, const uint8_t *states)
{
    memcpy(devices->states, states, devices->states_size);
    for (Device *device = devices->list; device->row; device++)
        device->is_idle = false;
}

static DeviceContext context_of(const Devices *devices, const Device *device, const Cpu *cpu)
{
    return (DeviceContext){.state = device->state,
                           .cpu = cpu,
                           .console =
                               device->row->lacks_input ? &devices->console_without_input : &devices->console,
                           .bus = &devices->bus,
                           .base = device->row->base};
}

static uint64_t read_device(const DeviceType *type, const DeviceContext *context, unsigned offset,
                            unsigned size)
{
    if (type->read)
        return type->read(context, offset, size);
    uint64_t value = type->read_word(context, offset & ~3u);
    if (size == 8)
        value |= (uint64_t)type->read_word(context, (offset & ~3u) + 4) << 32;
    return value >> offset % 4 * 8 & ones(8 * size);
}

static void write_device(const DeviceType *type, const DeviceContext *context, unsigned offset, unsigned size,
                         uint64_t value)
{
    if (type->write)
        return type->write(context, offset, size, value);
    unsigned shift = offset % 4 * 8;
    type->write_word(context, offset & ~3u, (value & ones(8 * size)) << shift, ones(8 * size) << shift);
    if (size == 8)
        type->write_word(context, (offset & ~3u) + 4, value >> 32, ~0u);
}

void devices_access(const Devices *devices, Device *device, const Cpu *cpu, Access *access)
{
    DeviceContext context =
        context_of(devices, device->row->type->is_part_of_controller ? devices->controller : device, cpu);
    unsigned offset = access->physical - device->row->base;
    device->is_idle = false;
    if (access->is_write)
        write_device(device->row->type, &context, offset, access->size, access->value);
    else
        access->value = read_device(device->row->type, &context, offset, access->size);
}

/* The interrupt controller, as one processor sees it. */
typedef struct Controller {
    const InterruptControllerOps *ops;
    DeviceContext context;
} Controller;

static Controller controller_for(const Devices *devices, const Cpu *cpu)
{
    return (Controller){devices->controller->row->type->controller,
                        context_of(devices, devices->controller, cpu)};
}

static bool set_line(const Controller *controller, unsigned id, bool level)
{
    return controller->ops->set_line(&controller->context, id, level);
}

bool devices_set_line(const Devices *devices, Cpu *cpu, unsigned id, bool level)
{
    Controller controller = controller_for(devices, cpu);
    if (!set_line(&controller, id, level))
        return false;
    cpu->next_event = 0;
    if (cpu->sys.sleep.state == SLEEP_WAITING)
        cpu->sys.sleep.state = SLEEP_WOKEN;
    return true;
}

uint64_t devices_access_gic(const Devices *devices, Cpu *cpu, GicAccess access, SystemRegisterId id,
                            uint64_t value)
{
    Controller controller = controller_for(devices, cpu);
    if (!controller.ops->access_register)
        return 0;
    if (access != GIC_PEEK)
        cpu->next_event = 0;
    return controller.ops->access_register(&controller.context, access, id, value);
}

/* This and the next two return the step count at which a line may next change. */
static uint64_t update_timer_line(const Devices *devices, const Controller *controller, const Cpu *cpu,
                                  Timer timer)
{
    uint64_t ticks = timer_ticks_left(cpu, timer);
    set_line(controller, devices->board->timer_interrupts[timer], ticks == 0);
    if (ticks == 0 || ticks == TIMER_NEVER)
        return DEVICE_NEVER;
    return (cpu->steps / NANOSECONDS_PER_TICK + ticks) * NANOSECONDS_PER_TICK;
}

static uint64_t update_pmu_line(const Devices *devices, const Controller *controller, Cpu *cpu)
{
    uint64_t step = pmu_interrupt_step(cpu);
    set_line(controller, devices->board->pmu_interrupt, step == 0);
    return step == 0 || step == PMU_NEVER ? DEVICE_NEVER : step;
}

static uint64_t update_device_line(const Devices *devices, const Controller *controller, const Cpu *cpu,
                                   const Device *device)
{
    const DeviceType *type = device->row->type;
    if (!type->interrupt_level)
        return DEVICE_NEVER;
    /* The line falls before the poll raises it again, so that an edge is seen. */
    set_line(controller, device->row->interrupt, type->interrupt_level(device->state));
    if (!type->poll)
        return DEVICE_NEVER;
    DeviceContext context = context_of(devices, device, cpu);
    uint64_t due = type->poll(&context);
    set_line(controller, device->row->interrupt, type->interrupt_level(device->state));
    return due;
}

/* Brings every line up to date, the processor's own included, and returns when that is next needed. */
static uint64_t update_lines(const Devices *devices, Cpu *cpu)
{
    Controller controller = controller_for(devices, cpu);
    uint64_t next = update_pmu_line(devices, &controller, cpu);
    for (Timer timer = 0; timer < TIMER_COUNT; timer++) {
        uint64_t due = update_timer_line(devices, &controller, cpu, timer);
        next = due < next ? due : next;
    }
    for (Device *device = devices->list; device->row; device++) {
        if (device->is_idle)
            continue;
        uint64_t due = update_device_line(devices, &controller, cpu, device);
        device->is_idle = due == DEVICE_NEVER;
        next = due < next ? due : next;
    }
    InterruptSignal signal = controller.ops->signal(&controller.context);
    cpu->sys.irq_line = signal == SIGNAL_IRQ;
    cpu->sys.fiq_line = signal == SIGNAL_FIQ;
    return next;
}

void devices_poll(const Devices *devices, Cpu *cpu)
{
    uint64_t next = update_lines(devices, cpu);
    /* A wait that a line has ended completes first. Were the interrupt taken before it, the handler would
     * return to the wait, and the wake-up would be lost. */
    if (cpu->sys.sleep.state == SLEEP_WOKEN && cpu->sys.sleep.step == cpu->steps)
        return;
    take_pending_interrupt(cpu);
    cpu->next_event = next;
}

/* Whether raising an interrupt line would end the wait. */
static bool would_wake(const Devices *devices, const Cpu *cpu, unsigned id, bool even_if_masked)
{
    Controller controller = controller_for(devices, cpu);
    InterruptSignal signal = controller.ops->signal_if_raised(&controller.context, id);
    return signal != SIGNAL_NONE && (even_if_masked || !interrupt_is_masked(cpu, signal == SIGNAL_FIQ));
}

static bool skip_to_next_timer(const Devices *devices, Cpu *cpu, bool even_if_masked)
{
    uint64_t soonest = TIMER_NEVER;
    for (Timer timer = 0; timer < TIMER_COUNT; timer++) {
        uint64_t ticks = timer_ticks_left(cpu, timer);
        if (ticks != 0 && ticks < soonest &&
            would_wake(devices, cpu, devices->board->timer_interrupts[timer], even_if_masked))
            soonest = ticks;
    }
    for (const Device *device = devices->list; device->row; device++) {
        const DeviceType *type = device->row->type;
        DeviceContext context = context_of(devices, device, cpu);
        uint64_t due = type->has_alarm ? type->poll(&context) : DEVICE_NEVER;
        uint64_t ticks = (due - cpu->steps - 1) / NANOSECONDS_PER_TICK + 1;
        if (due != DEVICE_NEVER && ticks < soonest &&
            would_wake(devices, cpu, device->row->interrupt, even_if_masked))
            soonest = ticks;
    }
    /* The performance monitors count steps, so the wait for one of them has to spin. */
    uint64_t overflow = pmu_interrupt_step(cpu);
    if (overflow != 0 && overflow != PMU_NEVER && (overflow - cpu->steps) / NANOSECONDS_PER_TICK < soonest &&
        would_wake(devices, cpu, devices->board->pmu_interrupt, even_if_masked))
        return true;
    if (soonest == TIMER_NEVER)
        return false;
    cpu->sys.skipped_ticks += soonest;
    return true;
}

static bool wait_for_input(const Devices *devices, const Cpu *cpu, bool even_if_masked)
{
    for (const Device *device = devices->list; device->row; device++) {
        const DeviceRow *row = device->row;
        DeviceContext context = context_of(devices, device, cpu);
        if (row->type->wait_for_input && would_wake(devices, cpu, row->interrupt, even_if_masked) &&
            row->type->wait_for_input(&context))
            return true;
    }
    return false;
}

bool devices_wait_for_interrupt(const Devices *devices, Cpu *cpu, bool even_if_masked)
{
    cpu->sys.sleep = (Sleep){SLEEP_WAITING, cpu->steps};
    cpu->next_event = 0;
    update_lines(devices, cpu);
    return interrupt_is_pending(cpu, even_if_masked) || skip_to_next_timer(devices, cpu, even_if_masked) ||
           wait_for_input(devices, cpu, even_if_masked);
}
