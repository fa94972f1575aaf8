/* QEMU's firmware configuration device, through which firmware fetches a kernel, an initrd and a command
 * line. The guest selects an item, and reads its bytes in order from the data register or by DMA. */
#include <endian.h>
#include <string.h>

#include "sim/devices/device.h"

typedef struct FwCfg {
    uint16_t selected;
    uint32_t dma_address_high;
    uint64_t position; /* in the item; past its end, it reads as zeros */
} FwCfg;

enum { DATA = 0, SELECTOR = 8, DMA_ADDRESS = 16, DMA_ADDRESS_LOW = 20 };
enum {
    ITEM_SIGNATURE = 0x00,
    ITEM_INTERFACES = 0x01,
    ITEM_PROCESSOR_COUNT = 0x05,
    ITEM_KERNEL_SIZE = 0x08,
    ITEM_INITRD_SIZE = 0x0b,
    ITEM_KERNEL = 0x11,
    ITEM_INITRD = 0x12,
    ITEM_COMMAND_LINE_SIZE = 0x14,
    ITEM_COMMAND_LINE = 0x15,
    /* The directory of named files is item 0x19. Zeros say that it is empty. */
};
enum { INTERFACE_DATA_REGISTER = 1, INTERFACE_DMA = 2 };
enum { DMA_ERROR = 1, DMA_READ = 2, DMA_SKIP = 4, DMA_SELECT = 8, DMA_WRITE = 16 };

/* Its members are big-endian. */
typedef struct DmaRequest {
    uint32_t control, length;
    uint64_t address;
} DmaRequest;

static void reset(void *state)
{
    *(FwCfg *)state = (FwCfg){0};
}

/* What is still to be read of the selected item. A small one is put in `number`. */
static Blob rest_of_item(const DeviceContext *context, uint32_t *number)
{
    const FwCfg *device = context->state;
    const FirmwarePayload *payload = context->bus->payload;
    Blob item = {(uint8_t *)number, sizeof *number};
    switch (device->selected) {
    case ITEM_SIGNATURE: memcpy(number, "QEMU", sizeof *number); break;
    case ITEM_INTERFACES: *number = INTERFACE_DATA_REGISTER | INTERFACE_DMA; break;
    case ITEM_PROCESSOR_COUNT: *number = 1; break;
    case ITEM_KERNEL_SIZE: *number = payload->kernel.size; break;
    case ITEM_INITRD_SIZE: *number = payload->initrd.size; break;
    case ITEM_COMMAND_LINE_SIZE: *number = payload->command_line.size; break;
    case ITEM_KERNEL: item = payload->kernel; break;
    case ITEM_INITRD: item = payload->initrd; break;
    case ITEM_COMMAND_LINE: item = payload->command_line; break;
    default: item.size = 0;
    }
    if (device->position >= item.size)
        return (Blob){(uint8_t *)number, 0};
    return (Blob){item.bytes + device->position, item.size - device->position};
}

static void select_item(FwCfg *device, uint16_t item)
{
    device->selected = item;
    device->position = 0;
}

/* QEMU fills all the rest of a buffer with zeros. That is bounded here, or one store could take seconds. */
static bool copy_item(const DeviceContext *context, uint64_t address, uint32_t length)
{
    static const uint8_t zeros[64 << 10];
    const DeviceBus *bus = context->bus;
    uint32_t number;
    Blob rest = rest_of_item(context, &number);
    uint64_t given = rest.size < length ? rest.size : length;
    return length - given <= sizeof zeros && bus->write(bus->context, address, rest.bytes, given) &&
           bus->write(bus->context, address + given, zeros, length - given);
}

static void perform_dma(const DeviceContext *context, uint64_t address)
{
    FwCfg *device = context->state;
    const DeviceBus *bus = context->bus;
    DmaRequest request;
    if (!bus->read(bus->context, address, &request, sizeof request))
        return;
    uint32_t control = be32toh(request.control), length = be32toh(request.length);
    if (control & DMA_SELECT)
        select_item(device, control >> 16);
    /* No item can be written. */
    bool failed =
        control & DMA_READ ? !copy_item(context, be64toh(request.address), length) : control & DMA_WRITE;
    if (control & (DMA_READ | DMA_SKIP))
        device->position += length;
    uint32_t outcome = htobe32(failed ? DMA_ERROR : 0);
    bus->write(bus->context, address, &outcome, sizeof outcome);
}

static uint64_t read_registers(const DeviceContext *context, unsigned offset, unsigned size)
{
    static const char dma_signature[] = "QEMU CFG";
    FwCfg *device = context->state;
    uint64_t value = 0;
    if (offset >= DMA_ADDRESS) {
        memcpy(&value, dma_signature + (offset - DMA_ADDRESS), size);
    } else if (offset == DATA) {
        uint32_t number;
        Blob rest = rest_of_item(context, &number);
        memcpy(&value, rest.bytes, rest.size < size ? rest.size : size);
        device->position += size;
    }
    return value;
}

static void write_registers(const DeviceContext *context, unsigned offset, unsigned size, uint64_t value)
{
    FwCfg *device = context->state;
    uint64_t high = device->dma_address_high;
    if (offset == SELECTOR && size == 2) {
        select_item(device, be16toh(value));
    } else if (offset == DMA_ADDRESS && size == 4) {
        device->dma_address_high = be32toh(value);
    } else if ((offset == DMA_ADDRESS && size == 8) || (offset == DMA_ADDRESS_LOW && size == 4)) {
        device->dma_address_high = 0;
        perform_dma(context, size == 8 ? be64toh(value) : high << 32 | be32toh(value));
    }
}

const DeviceType fw_cfg_device = {
    .state_size = sizeof(FwCfg),
    .reset = reset,
    .read = read_registers,
    .write = write_registers,
};
