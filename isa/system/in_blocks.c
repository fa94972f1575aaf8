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

static bool write_can_join_block(uint32_t encoding)
{
    const SystemOperation *operation = find_system_operation(encoding);
    if (operation)
        return operation->action != ACTION_TRANSLATE;
    SystemRegisterId id = underlying_register(find_system_register(encoding));
    return system_registers[id].write_effect == WRITE_JOINS_BLOCK || system_registers[id].in_pstate ||
           id == SYS_DACR32_EL2;
}

bool system_op_can_join_block(const Operation *operation, const Op *op)
{
    static const Operation *const always[] = {
        &operation_read_spsr,           &operation_write_status,     &operation_change_state,
        &operation_set_pstate_field,    &operation_set_pan,          &operation_read_banked,
        &operation_write_banked,        &operation_read_fp_register, &operation_store_return_state,
        &operation_load_user_registers,
    };
    if (is_write(operation))
        return write_can_join_block(op->imm);
    if (operation == &operation_move_from_system) /* acknowledging an interrupt changes the lines */
        return !is_gic_register(underlying_register(find_system_register(op->imm)));
    if (operation == &operation_store_user_registers) /* a block does not keep the PC up to date */
        return !bit(op->imm, REG_PC32);
    for (unsigned i = 0; i < COUNT(always); i++)
        if (operation == always[i])
            return true;
    return false;
}

#define KNOWN_HANDLER(name, operation, ...)           \
    static void name(Cpu *cpu, const Op *op)          \
    {                                                 \
        operation(cpu, op, (Form){0}, ##__VA_ARGS__); \
        dispatch(cpu, op + 1);                        \
    }

KNOWN_HANDLER(run_known_read, read_known_register)
KNOWN_HANDLER(run_known_write, write_known_register, false)
KNOWN_HANDLER(run_known_daif_write, write_known_register, true)
KNOWN_HANDLER(run_known_no_operation, known_cache_operation, false, false)
KNOWN_HANDLER(run_known_clean, known_cache_operation, true, false)
KNOWN_HANDLER(run_known_invalidate, known_cache_operation, true, true)

Handler unspecialised_handler(const Operation *operation, Op *op)
{
    if (operation != &operation_move_from_system && !is_write(operation))
        return run_unspecialised;
    SystemRegisterId id = underlying_register(find_system_register(op->imm));
    op->index = known_access_index(op->imm);
    if (!is_write(operation)) {
        if (op->imm & ENCODING_SPACE && op->d == REG_PC32)
            return run_unspecialised;
        return id == SYS_CNTPCT_EL0   ? run_physical_count
               : id == SYS_CNTVCT_EL0 ? run_virtual_count
                                      : run_known_read;
    }
    const SystemOperation *maintenance = find_system_operation(op->imm);
    if (!maintenance)
        return id == SYS_DAIF ? run_known_daif_write : run_known_write;
    switch (maintenance->action) {
    case ACTION_NOTHING: return run_known_no_operation;
    case ACTION_CLEAN: return run_known_clean;
    case ACTION_INVALIDATE: return run_known_invalidate;
    default: return run_unspecialised;
    }
}
