#include "isa/system/in_blocks.h"

#include "isa/parameters.h"
#include "isa/system/control.h"
#include "isa/system/registers/gic.h"
#include "isa/system/registers/registers.h"
#include "isa/system/registers/timer.h"

static bool write_can_join_block(SystemRegisterId id)
{
    return system_registers[underlying_register(id)].write_effect == WRITE_JOINS_BLOCK;
}

static bool is_maintenance(const SystemOperation *operation)
{
    return operation && operation->action != ACTION_TRANSLATE;
}

bool system_op_can_join_block(const Operation *operation, const Op *op)
{
    if (operation == &operation_move_to_system || operation == &operation_system_operation)
        return write_can_join_block(find_system_register(op->imm)) ||
               is_maintenance(find_system_operation(op->imm));
    if (operation == &operation_move_from_system) /* acknowledging an interrupt changes the lines */
        return !is_gic_register(underlying_register(find_system_register(op->imm)));
    return operation == &operation_read_spsr;
}

Handler unspecialised_handler(const Operation *operation, const Op *op)
{
    if (operation != &operation_move_from_system || (op->imm & ENCODING_SPACE && op->d == REG_PC32))
        return run_unspecialised;
    switch (underlying_register(find_system_register(op->imm))) {
    case SYS_CNTPCT_EL0: return run_physical_count;
    case SYS_CNTVCT_EL0: return run_virtual_count;
    default: return run_unspecialised;
    }
}
