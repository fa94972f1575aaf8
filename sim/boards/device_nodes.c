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
