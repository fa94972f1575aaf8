#include "sim/boards/device_nodes.h"

#include "sim/boards/device_tree.h"

/* What the nodes of all versions of the GIC have in common. */
static void begin_gic(DeviceTree *tree, const DeviceRow *row, const char *compatible)
{
    tree_begin_device(tree, "intc", row->base);
    fdt_property_string(tree->fdt, "compatible", compatible);
    fdt_property_u32(tree->fdt, "phandle", PHANDLE_CONTROLLER);
    fdt_property(tree->fdt, "interrupt-controller", "", 0);
    fdt_property_u32(tree->fdt, "#interrupt-cells", 3);
    fdt_property_u32(tree->fdt, "#address-cells", 2);
    fdt_property_u32(tree->fdt, "#size-cells", 2);
    fdt_property(tree->fdt, "ranges", "", 0);
}

void describe_gicv2(DeviceTree *tree, const DeviceRow *row)
{
    enum { FRAME_BYTES = 0x10000, WIRED_TO_FIRST_PROCESSOR = 1 << 8 };
    begin_gic(tree, row, "arm,cortex-a15-gic");
    tree_add_reg(tree, (uint64_t[]){row->base, FRAME_BYTES, row->base + FRAME_BYTES, FRAME_BYTES}, 4);
    fdt_end_node(tree->fdt);
    tree->private_interrupt_flags = WIRED_TO_FIRST_PROCESSOR;
}

void describe_gicv3(DeviceTree *tree, const DeviceRow *row)
{
    enum { ROOM_FOR_REDISTRIBUTORS = 0xf60000 };
    begin_gic(tree, row, "arm,gic-v3");
    tree_add_reg(tree, (uint64_t[]){row->base, row->size, VIRT_REDISTRIBUTOR_BASE, ROOM_FOR_REDISTRIBUTORS},
                 4);
    fdt_property_u32(tree->fdt, "#redistributor-regions", 1);
    fdt_end_node(tree->fdt);
}

static bool is_secure_only(const DeviceTree *tree, const DeviceRow *row)
{
    return row->is_secure && tree->cpu->sys.highest_el == 3;
}

static void add_status(DeviceTree *tree, const DeviceRow *row)
{
    if (is_secure_only(tree, row)) {
        fdt_property_string(tree->fdt, "status", "disabled");
        fdt_property_string(tree->fdt, "secure-status", "okay");
    }
}

static void begin_row(DeviceTree *tree, const char *name, const DeviceRow *row)
{
    tree_begin_device(tree, name, row->base);
    tree_add_reg(tree, (uint64_t[]){row->base, row->size}, 2);
    add_status(tree, row);
}

static void add_interrupt(DeviceTree *tree, unsigned id, unsigned trigger)
{
    tree_add_cells(tree, "interrupts", (uint32_t[]){TREE_SHARED, id - FIRST_SHARED_INTERRUPT, trigger}, 3);
}

/* ---- PrimeCells */

void describe_pl011(DeviceTree *tree, const DeviceRow *row)
{
    begin_row(tree, "pl011", row);
    tree_add_strings(tree, "compatible", "arm,pl011\0arm,primecell");
    add_interrupt(tree, row->interrupt, TREE_HIGH_LEVEL);
    tree_add_cells(tree, "clocks", (uint32_t[]){PHANDLE_CLOCK, PHANDLE_CLOCK}, 2);
    tree_add_strings(tree, "clock-names", "uartclk\0apb_pclk");
    fdt_end_node(tree->fdt);
    *(row->is_secure ? &tree->secure_console : &tree->console) = row;
}

static void begin_primecell(DeviceTree *tree, const char *name, const DeviceRow *row)
{
    begin_row(tree, name, row);
    add_interrupt(tree, row->interrupt, TREE_HIGH_LEVEL);
    fdt_property_u32(tree->fdt, "clocks", PHANDLE_CLOCK);
    fdt_property_string(tree->fdt, "clock-names", "apb_pclk");
}

void describe_pl031(DeviceTree *tree, const DeviceRow *row)
{
    begin_primecell(tree, "pl031", row);
    tree_add_strings(tree, "compatible", "arm,pl031\0arm,primecell");
    fdt_end_node(tree->fdt);
}

static void begin_gpio(DeviceTree *tree, const DeviceRow *row)
{
    begin_primecell(tree, "pl061", row);
    tree_add_strings(tree, "compatible", "arm,pl061\0arm,primecell");
    fdt_property(tree->fdt, "gpio-controller", "", 0);
    fdt_property_u32(tree->fdt, "#gpio-cells", 2);
}

void describe_pl061(DeviceTree *tree, const DeviceRow *row)
{
    begin_gpio(tree, row);
    fdt_end_node(tree->fdt);
}

static void describe_power_pin(DeviceTree *tree, const DeviceRow *row, const char *name, unsigned pin)
{
    fdt_begin_node(tree->fdt, name);
    fdt_property_string(tree->fdt, "compatible", name);
    tree_add_cells(tree, "gpios", (uint32_t[]){PHANDLE_POWER_GPIO, pin, 0}, 3);
    add_status(tree, row);
    fdt_end_node(tree->fdt);
}

void describe_power_gpio(DeviceTree *tree, const DeviceRow *row)
{
    begin_gpio(tree, row);
    fdt_property_u32(tree->fdt, "phandle", PHANDLE_POWER_GPIO);
    fdt_end_node(tree->fdt);
    describe_power_pin(tree, row, "gpio-poweroff", GPIO_PIN_POWER_OFF);
    describe_power_pin(tree, row, "gpio-restart", GPIO_PIN_RESTART);
}

/* ---- Memories */

void describe_flash(DeviceTree *tree, const DeviceRow *row)
{
    begin_row(tree, is_secure_only(tree, row) ? "secflash" : "flash", row);
    fdt_property_string(tree->fdt, "compatible", "cfi-flash");
    fdt_property_u32(tree->fdt, "bank-width", 4);
    fdt_end_node(tree->fdt);
}

void describe_secure_ram(DeviceTree *tree, const DeviceRow *row)
{
    begin_row(tree, "secram", row);
    fdt_property_string(tree->fdt, "device_type", "memory");
    fdt_end_node(tree->fdt);
}

/* ---- Buses */

static void end_bus_master(DeviceTree *tree, const char *compatible)
{
    fdt_property_string(tree->fdt, "compatible", compatible);
    fdt_property(tree->fdt, "dma-coherent", "", 0);
    fdt_end_node(tree->fdt);
}

void describe_fw_cfg(DeviceTree *tree, const DeviceRow *row)
{
    begin_row(tree, "fw-cfg", row);
    end_bus_master(tree, "qemu,fw-cfg-mmio");
}

void describe_virtio(DeviceTree *tree, const DeviceRow *row)
{
    for (unsigned i = 0; i < row->size / VIRTIO_TRANSPORT_BYTES; i++) {
        DeviceRow transport = {.base = row->base + (uint64_t)i * VIRTIO_TRANSPORT_BYTES,
                               .size = VIRTIO_TRANSPORT_BYTES};
        begin_row(tree, "virtio_mmio", &transport);
        add_interrupt(tree, row->interrupt + i, TREE_RISING_EDGE);
        end_bus_master(tree, "virtio,mmio");
    }
}

/* Each of the four pins of a slot goes to one of four interrupts, starting one further on in the next slot.
 */
static void add_pcie_interrupts(DeviceTree *tree, unsigned first)
{
    enum { PINS = 4, SLOT_SHIFT = 11, CELLS = 10 };
    uint32_t map[PINS * PINS * CELLS];
    for (size_t i = 0; i < COUNT(map) / CELLS; i++) {
        unsigned slot = i / PINS, pin = i % PINS,
                 number = first - FIRST_SHARED_INTERRUPT + (slot + pin) % PINS;
        const uint32_t entry[CELLS] = {
            slot << SLOT_SHIFT, 0, 0, pin + 1, PHANDLE_CONTROLLER, 0, 0, TREE_SHARED, number,
            TREE_HIGH_LEVEL};
        memcpy(map + i * CELLS, entry, sizeof entry);
    }
    fdt_property_u32(tree->fdt, "#interrupt-cells", 1);
    tree_add_cells(tree, "interrupt-map", map, COUNT(map));
    tree_add_cells(tree, "interrupt-map-mask", (uint32_t[]){(PINS - 1) << SLOT_SHIFT, 0, 0, 7}, 4);
}

static void add_pcie_windows(DeviceTree *tree, bool has_high_window)
{
    enum { IO = 1 << 24, MEMORY_32 = 2 << 24, MEMORY_64 = 3 << 24, CELLS = 7 };
    /* The kind of space, and then two cells each for the address on the bus, the processor's, and the size.
     */
    static const uint32_t ranges[] = {
        // clang-format off
        IO,        0, 0,                         0, VIRT_PCIE_IO_BASE,         0, VIRT_PCIE_IO_BYTES,
        MEMORY_32, 0, VIRT_PCIE_MEMORY_BASE,     0, VIRT_PCIE_MEMORY_BASE,     0, VIRT_PCIE_MEMORY_BYTES,
        MEMORY_64, VIRT_PCIE_HIGH_BASE >> 32, 0, VIRT_PCIE_HIGH_BASE >> 32, 0, VIRT_PCIE_HIGH_BYTES >> 32, 0,
        // clang-format on
    };
    fdt_property_u32(tree->fdt, "#address-cells", 3);
    fdt_property_u32(tree->fdt, "#size-cells", 2);
    tree_add_cells(tree, "ranges", ranges, COUNT(ranges) - (has_high_window ? 0 : CELLS));
}

/* The row is that of the configuration space, in which each bus takes 1 MiB. */
void describe_pcie(DeviceTree *tree, const DeviceRow *row)
{
    tree_begin_device(tree, "pcie", VIRT_PCIE_MEMORY_BASE);
    tree_add_reg(tree, (uint64_t[]){row->base, row->size}, 2);
    fdt_property_string(tree->fdt, "device_type", "pci");
    fdt_property_u32(tree->fdt, "linux,pci-domain", 0);
    tree_add_cells(tree, "bus-range", (uint32_t[]){0, (row->size >> 20) - 1}, 2);
    add_pcie_windows(tree, row->needs & IN_AARCH64);
    add_pcie_interrupts(tree, row->interrupt);
    end_bus_master(tree, "pci-host-ecam-generic");
}
