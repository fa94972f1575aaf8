#include "isa/system/in_blocks.h"

#include "isa/parameters.h"
#include "isa/system/registers/gic.h"
#include "isa/system/registers/known_accesses.h"
#include "isa/system/registers/registers.h"
#include "isa/system/registers/timer.h"

static bool is_write(const Operation *operation)
{
    return operation == &operation_move_to_system || operation == &operation_system_operation;
}

bool system_op_can_join_block(const Operation *operation, const Op *op)
{
    static const Operation *const always[] = {
        &operation_read_spsr,           &operation_write_status,     &operation_change_state,
        &operation_set_pstate_field,    &operation_set_pan,          &operation_read_banked,
        &operation_write_banked,        &operation_read_fp_register, &operation_store_return_state,
        &operation_load_user_registers,
    };
    if (is_write(operation)) {
        const SystemOperation *named = find_system_operation(op->imm);
        return named ? named->action != ACTION_TRANSLATE
                     : write_joins_block(underlying_register(find_system_register(op->imm)));
    }
    if (operation == &operation_move_from_system) /* acknowledging an interrupt changes the lines */
        return !is_gic_register(underlying_register(find_system_register(op->imm)));
    if (operation == &operation_store_user_registers) /* a block does not keep the PC up to date */
        return !bit(op->imm, REG_PC32);
    for (unsigned i = 0; i < COUNT(always); i++)
        if (operation == always[i])
            return true;
    return false;
}

Handler unspecialised_handler(const Operation *operation, Op *op)
{
    if (is_write(operation))
        return known_access_handler(op, true);
    if (operation != &operation_move_from_system)
        return run_unspecialised;
    Handler handler = known_access_handler(op, false);
    if (handler == run_unspecialised)
        return handler;
    switch (underlying_register(find_system_register(op->imm))) {
    case SYS_CNTPCT_EL0: return run_physical_count;
    case SYS_CNTVCT_EL0: return run_virtual_count;
    default: return handler;
    }
}
