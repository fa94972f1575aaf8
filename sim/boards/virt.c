/* The part of QEMU's virt board that programs without an operating system use. */
#include "isa/registers.h"
#include "sim/boards/device_nodes.h"
#include "sim/boards/psci.h"
#include "sim/core/history/history.h"
#include "sim/core/machine.h"

static const DeviceRow devices[] = {
    {"GIC", VIRT_GIC_BASE, 0x12000, .type = &gicv2_device, describe_gicv2, .needs = WITH_GICV2},
    {"UART", 0x09000000, 0x1000, .interrupt = 33, .type = &pl011_device},
};

static void poll(void *state, Cpu *cpu)
{
    HalfstepMachine *machine = state;
    devices_poll(&machine->devices, cpu);
}

static bool wait_for_interrupt(void *state, Cpu *cpu, bool even_if_masked)
{
    HalfstepMachine *machine = state;
    return devices_wait_for_interrupt(&machine->devices, cpu, even_if_masked);
}

static void call_host(void *machine, Cpu *cpu)
{
    Form f = {.sf = cpu->regs.isa == ISA_A64, .slow_path = true};
    write_reg(cpu, 0, history_semihosting_call(machine, cpu), f);
}

static void power_off(void *machine)
{
    machine_exit(machine, 0);
}

const BoardType virt_board = {
    .ops = {.direct_page = memory_direct_page,
            .access = memory_access,
            .peek = memory_peek,
            .poll = poll,
            .wait_for_interrupt = wait_for_interrupt,
            .semihosting_call = call_host,
            .firmware_call = psci_call,
            .power_off = power_off},
    .traits = {.has_mmu = true, .peripheral_base = VIRT_GIC_BASE},
    .ram_base = 0x40000000,
    .ram_size = 256 << 20,
    .devices = devices,
    .device_count = COUNT(devices),
    .timer_interrupts =
        {[TIMER_PHYSICAL] = 30, [TIMER_VIRTUAL] = 27, [TIMER_HYPERVISOR] = 26, [TIMER_SECURE] = 29},
};
