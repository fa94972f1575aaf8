/* The places where virtio and PCIe devices would be. They answer so that a guest that looks finds none. */
#include "sim/devices/device.h"

static void reset_nothing(void *state)
{
    (void)state;
}

static void ignore_write(const DeviceContext *context, unsigned offset, unsigned size, uint64_t value)
{
    (void)context, (void)offset, (void)size, (void)value;
}

/* A transport whose device ID is 0 has nothing behind it. */
static uint32_t read_transport_word(const DeviceContext *context, unsigned offset)
{
    enum { MAGIC = 0x0, VERSION = 0x4, VENDOR = 0xc };
    (void)context;
    switch (offset % VIRTIO_TRANSPORT_BYTES) {
    case MAGIC: return 0x74726976; /* "virt" */
    case VERSION: return 1;
    case VENDOR: return 0x554d4551; /* "QEMU" */
    default: return 0;
    }
}

const DeviceType empty_virtio_device = {
    .reset = reset_nothing, .read_word = read_transport_word, .write = ignore_write};

/* On PCI, a read that nothing claims gives all ones. */
static uint64_t read_unclaimed(const DeviceContext *context, unsigned offset, unsigned size)
{
    (void)context, (void)offset, (void)size;
    return UINT64_MAX;
}

const DeviceType empty_pcie_device = {.reset = reset_nothing, .read = read_unclaimed, .write = ignore_write};
