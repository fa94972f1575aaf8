#include "sim/boards/device_tree.h"

#include <inttypes.h>
#include <stdio.h>

void tree_begin_device(DeviceTree *tree, const char *name, uint64_t base)
{
    char full_name[64];
    snprintf(full_name, sizeof full_name, "%s@%" PRIx64, name, base);
    fdt_begin_node(tree->fdt, full_name);
}

void tree_add_cells(DeviceTree *tree, const char *name, const uint32_t *cells, size_t count)
{
    void *value;
    if (fdt_property_placeholder(tree->fdt, name, count * sizeof(fdt32_t), &value) == 0)
        for (size_t i = 0; i < count; i++)
            fdt32_st((fdt32_t *)value + i, cells[i]);
}

void tree_add_reg(DeviceTree *tree, const uint64_t *numbers, size_t count)
{
    void *value;
    if (fdt_property_placeholder(tree->fdt, "reg", count * sizeof(fdt64_t), &value) == 0)
        for (size_t i = 0; i < count; i++)
            fdt64_st((char *)value + i * sizeof(fdt64_t), numbers[i]);
}
