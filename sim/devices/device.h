/* What a built-in device offers to a board, and all that it can reach. The board's table gives its address
 * and its interrupt. */
#pragma once

#include "halfstep.h"
#include "isa/board.h"
#include "sim/support/blob.h"

/* Guest time starts at 2024-01-01 00:00:00 UTC, which is this many seconds after the Unix epoch. */
#define GUEST_START_TIME UINT64_C(1704067200)

/* What the user has given for firmware to boot. It does not change once the guest runs. */
typedef struct FirmwarePayload {
    Blob kernel, initrd, command_line;
} FirmwarePayload;

/* What a device can do to the machine around it. */
typedef struct DeviceBus {
    void *context;
    /* DMA, which is Non-secure, at physical addresses. They do nothing, and return false, unless all of the
     * range is RAM that is open to it. Flash can be read too. */
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
    bool (*write)(void *context, uint64_t address, const void *bytes, size_t size);
    /* The same for a device's own memory: see DeviceType.reads_as_memory. */
    bool (*read_own)(void *context, uint64_t address, void *bytes, size_t size);
    bool (*write_own)(void *context, uint64_t address, const void *bytes, size_t size);
    void (*power_off)(void *context); /* ends the run once the current step is complete */
    const FirmwarePayload *payload;
} DeviceBus;

typedef struct DeviceContext {
    void *state;
    const Cpu *cpu; /* the processor that accesses, polls or waits; its step count is the time */
    /* The guest's console. History logs what is read from it, so a device that takes nothing else from
     * outside replays exactly. A read that waits and is cut short abandons the step, and does not return. */
    const HalfstepConsole *console;
    const DeviceBus *bus;
    uint64_t base; /* the device's own address */
} DeviceContext;

typedef enum InterruptSignal { SIGNAL_NONE, SIGNAL_IRQ, SIGNAL_FIQ } InterruptSignal;

/* Private interrupts and the signal are those of the context's processor. */
typedef struct InterruptControllerOps {
    unsigned first_shared, last_shared; /* the IDs of the shared peripheral interrupts */
    /* Returns whether that changed the level. */
    bool (*set_line)(const DeviceContext *context, unsigned id, bool level);
    InterruptSignal (*signal)(const DeviceContext *context);
    /* What the signal would be if a line were raised. */
    InterruptSignal (*signal_if_raised)(const DeviceContext *context, unsigned id);
    /* As BoardOps.access_gic. Null if it has no system registers. */
    uint64_t (*access_register)(const DeviceContext *context, GicAccess access, SystemRegisterId id,
                                uint64_t value);
} InterruptControllerOps;

#define DEVICE_NEVER UINT64_MAX

typedef struct DeviceType {
    size_t state_size; /* the state is plain data, which checkpoints and snapshots copy */
    void (*reset)(void *state);
    /* An access is 1, 2, 4 or 8 bytes. */
    uint64_t (*read)(const DeviceContext *context, unsigned offset, unsigned size);
    void (*write)(const DeviceContext *context, unsigned offset, unsigned size, uint64_t value);
    /* A device with 32-bit registers has these in their place. An access may take part of one register, or
     * two in a row. `offset` is then a multiple of 4, and a write changes only the bits of `mask`. */
    uint32_t (*read_word)(const DeviceContext *context, unsigned offset);
    void (*write_word)(const DeviceContext *context, unsigned offset, uint32_t value, uint32_t mask);

    /* The rest may be null. The next four are for a device with an interrupt. */
    bool (*interrupt_level)(const void *state);
    /* Does what is due by now, and returns the step count at which to be polled again, or DEVICE_NEVER if
     * nothing can change before the next access. It
     * may also be polled sooner, which must make no difference to the guest. */
    uint64_t (*poll)(const DeviceContext *context);
    bool has_alarm; /* its line rises at the step that poll() returns, so a wait may skip to then */
    /* Waits for input from the host that would raise the interrupt. False if none can come. */
    bool (*wait_for_input)(const DeviceContext *context);
    const InterruptControllerOps *controller;
    /* For a device with memory at its addresses, which it changes through the bus. While this is true, reads
     * go straight to that memory. Instructions are always fetched from it. */
    bool (*reads_as_memory)(const void *state);
    bool is_part_of_controller; /* it has no state of its own, and is accessed with the controller's */
} DeviceType;

extern const DeviceType gicv2_device, gicv3_device, gicv3_redistributor_device, pl011_device;

extern const DeviceType cfi_flash_device, empty_pcie_device, empty_virtio_device, fw_cfg_device, pl031_device;
/* The second ends the run when one of these pins is driven high. */
extern const DeviceType pl061_device, pl061_power_device;
enum { GPIO_PIN_POWER_OFF, GPIO_PIN_RESTART };
enum { VIRTIO_TRANSPORT_BYTES = 0x200 };

/* The registers with which an Arm PrimeCell's page ends, a byte in each; 0 at any other offset. */
INLINE uint32_t primecell_identification(uint32_t peripheral_id, unsigned offset)
{
    uint64_t bytes = UINT64_C(0xb105f00d) << 32 | peripheral_id;
    return offset >= 0xfe0 && offset < 0x1000 ? (uint8_t)(bytes >> (offset - 0xfe0) * 2) : 0;
}
