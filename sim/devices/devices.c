/* Where the virt board's devices are, and how their interrupts reach the processor. */
#include "sim/devices/devices.h"

#include "isa/board.h"
#include "isa/system/control.h"
#include "isa/system/exceptions/exceptions.h"
#include "isa/system/registers/timer.h"
#include "sim/core/explain/dry_run.h"
#include "sim/core/machine.h"

enum { GIC_BASE = 0x08000000, GIC_CPU_OFFSET = 0x10000, GIC_SIZE = 0x12000, UART_BASE = 0x09000000 };
enum { UART_SIZE = 0x1000, UART_INTERRUPT = 33 };

static const uint8_t timer_interrupts[TIMER_COUNT] = {
    [TIMER_PHYSICAL] = 30, [TIMER_VIRTUAL] = 27, [TIMER_HYPERVISOR] = 26, [TIMER_SECURE] = 29};

static GicView gic_view(const Cpu *cpu)
{
    return cpu->sys.highest_el < 3 ? GIC_PLAIN : is_secure(cpu) ? GIC_SECURE : GIC_NON_SECURE;
}

/* The devices have 32-bit registers; an access may take part of one, or two in a row. */
typedef uint32_t WordReader(HalfstepMachine *machine, unsigned offset);
typedef void WordWriter(HalfstepMachine *machine, unsigned offset, uint32_t value, uint32_t mask);

static uint64_t read_words(HalfstepMachine *machine, WordReader *read, unsigned offset, unsigned size)
{
    uint64_t value = read(machine, offset & ~3u);
    if (size == 8)
        value |= (uint64_t)read(machine, (offset & ~3u) + 4) << 32;
    return value >> offset % 4 * 8 & ones(8 * size);
}

static void write_words(HalfstepMachine *machine, WordWriter *write, unsigned offset, unsigned size,
                        uint64_t value)
{
    unsigned shift = offset % 4 * 8;
    write(machine, offset & ~3u, (value & ones(8 * size)) << shift, ones(8 * size) << shift);
    if (size == 8)
        write(machine, (offset & ~3u) + 4, value >> 32, ~0u);
}

static uint32_t read_gic_word(HalfstepMachine *machine, unsigned offset)
{
    Gic *gic = &machine->devices.gic;
    if (offset >= GIC_CPU_OFFSET)
        return gic_cpu_read(gic, offset - GIC_CPU_OFFSET, gic_view(&machine->cpu));
    return gic_distributor_read(gic, offset, gic_view(&machine->cpu));
}

static void write_gic_word(HalfstepMachine *machine, unsigned offset, uint32_t value, uint32_t mask)
{
    Gic *gic = &machine->devices.gic;
    if (offset < GIC_CPU_OFFSET)
        gic_distributor_write(gic, offset, value, mask, gic_view(&machine->cpu));
    else if (mask & 1)
        gic_cpu_write(gic, offset - GIC_CPU_OFFSET, value, gic_view(&machine->cpu));
}

static void write_uart_word(HalfstepMachine *machine, unsigned offset, uint32_t value, uint32_t mask)
{
    if (mask & 1)
        uart_write(machine, offset, value);
}

static bool read_gic(void *machine, uint64_t offset, unsigned size, uint64_t *value)
{
    *value = read_words(machine, read_gic_word, offset, size);
    return true;
}

static bool write_gic(void *machine, uint64_t offset, unsigned size, uint64_t value)
{
    write_words(machine, write_gic_word, offset, size, value);
    return true;
}

static bool read_uart(void *machine, uint64_t offset, unsigned size, uint64_t *value)
{
    *value = read_words(machine, uart_read, offset, size);
    return true;
}

static bool write_uart(void *machine, uint64_t offset, unsigned size, uint64_t value)
{
    write_words(machine, write_uart_word, offset, size, value);
    return true;
}

bool devices_attach(HalfstepMachine *machine)
{
    return halfstep_add_device(machine, GIC_BASE, GIC_SIZE,
                               &(HalfstepDevice){machine, read_gic, write_gic}) &&
           halfstep_add_device(machine, UART_BASE, UART_SIZE,
                               &(HalfstepDevice){machine, read_uart, write_uart});
}

bool devices_include(const HalfstepDevice *device)
{
    return device->read == read_gic || device->read == read_uart;
}

void devices_reset(HalfstepMachine *machine)
{
    gic_reset(&machine->devices.gic);
    uart_reset(&machine->devices.uart);
}

/* Brings the interrupt lines up to date, and returns the step count at which one may next change. */
static uint64_t update_lines(HalfstepMachine *machine)
{
    Cpu *cpu = &machine->cpu;
    Devices *devices = &machine->devices;
    uint64_t next = UINT64_MAX;
    for (Timer timer = 0; timer < TIMER_COUNT; timer++) {
        uint64_t ticks = timer_ticks_left(cpu, timer);
        uint64_t due = (cpu->steps / NANOSECONDS_PER_TICK + ticks) * NANOSECONDS_PER_TICK;
        gic_set_line(&devices->gic, timer_interrupts[timer], ticks == 0);
        if (ticks != 0 && ticks != TIMER_NEVER && due < next)
            next = due;
    }
    /* The line falls before new input raises it again, so that an edge is seen. */
    gic_set_line(&devices->gic, UART_INTERRUPT, uart_interrupt(&devices->uart));
    if (uart_awaits_input(&devices->uart)) {
        uart_receive(machine, false);
        gic_set_line(&devices->gic, UART_INTERRUPT, uart_interrupt(&devices->uart));
        if (uart_awaits_input(&devices->uart) && devices->uart.next_poll < next)
            next = devices->uart.next_poll;
    }
    GicSignal signal = gic_signal(&devices->gic);
    cpu->sys.irq_line = signal == GIC_IRQ;
    cpu->sys.fiq_line = signal == GIC_FIQ;
    return next;
}

void devices_poll(HalfstepMachine *machine)
{
    Cpu *cpu = &machine->cpu;
    if (cpu->bare) {
        cpu->next_event = UINT64_MAX;
        return;
    }
    uint64_t next = update_lines(machine);
    take_pending_interrupt(cpu);
    cpu->next_event = next;
}

/* Whether raising an interrupt line would end the wait. */
static bool would_wake(const HalfstepMachine *machine, unsigned id, bool even_if_masked)
{
    Gic gic = machine->devices.gic;
    gic_set_line(&gic, id, true);
    GicSignal signal = gic_signal(&gic);
    return signal != GIC_QUIET && (even_if_masked || !interrupt_is_masked(&machine->cpu, signal == GIC_FIQ));
}

bool board_wait_for_interrupt(Cpu *cpu, bool even_if_masked)
{
    HalfstepMachine *machine = machine_of(cpu);
    Uart *uart = &machine->devices.uart;
    if (dry_run_of(cpu))
        return dry_run_of(cpu)->waited = true;
    if (cpu->bare)
        return true;
    cpu->next_event = 0;
    update_lines(machine);
    if (interrupt_is_pending(cpu, even_if_masked))
        return true;
    uint64_t soonest = TIMER_NEVER;
    for (Timer timer = 0; timer < TIMER_COUNT; timer++) {
        uint64_t ticks = timer_ticks_left(cpu, timer);
        if (ticks != 0 && ticks < soonest && would_wake(machine, timer_interrupts[timer], even_if_masked))
            soonest = ticks;
    }
    if (soonest != TIMER_NEVER) {
        cpu->sys.skipped_ticks += soonest;
        return true;
    }
    if (!uart_awaits_input(uart) || !would_wake(machine, UART_INTERRUPT, even_if_masked))
        return false;
    uart_receive(machine, true);
    return !uart->input_ended;
}
