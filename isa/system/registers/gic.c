#include "isa/system/registers/gic.h"

#include "isa/system/control.h"

static bool is_virtualised(const Cpu *cpu, AccessCheck check)
{
    return cpu->sys.el == 1 && is_gic_check(check) &&
           ((check != CHECK_GIC_GROUP_1 && hcr_bit(cpu, HCR_FMO)) ||
            (check != CHECK_GIC_GROUP_0 && hcr_bit(cpu, HCR_IMO)));
}

/* The level that an interrupt is routed to keeps its registers from those below. */
Trap gic_trap(const Cpu *cpu, AccessCheck check)
{
    if (is_virtualised(cpu, check))
        return check == CHECK_GIC_SGI ? (Trap){"HCR.IMO or FMO is 1", 2} : (Trap){0};
    bool irq = scr_bit(cpu, SCR_IRQ), fiq = scr_bit(cpu, SCR_FIQ);
    if (check == CHECK_GIC_GROUP_0)
        return fiq ? (Trap){"SCR.FIQ is 1", 3} : (Trap){0};
    if (check == CHECK_GIC_GROUP_1)
        return irq ? (Trap){"SCR.IRQ is 1", 3} : (Trap){0};
    return irq && fiq ? (Trap){"SCR.IRQ and FIQ are 1", 3} : (Trap){0};
}

void check_gic_is_physical(Cpu *cpu, SystemRegisterId id)
{
    if (cpu->board->traits.has_gic_registers && is_virtualised(cpu, system_registers[id].check))
        cpu_halt(cpu, HALFSTEP_STUCK_NOT_SIMULATED,
                 "HCR.IMO or FMO sends %s to the GIC's virtual interface, which halfstep does not simulate",
                 system_registers[id].name);
}

bool turns_on_virtual_gic(const Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    return cpu->board->traits.has_gic_registers && (id == SYS_ICH_HCR_EL2 || id == SYS_ICH_HCR) && value;
}

/* The last value written is what a trace shows of a write-only register, and all that a board with no GIC
 * has. */
uint64_t access_gic_register(Cpu *cpu, GicAccess access, SystemRegisterId id, uint64_t value)
{
    const Board *board = cpu->board;
    if (access == GIC_WRITE)
        cpu->sys.reg[id] = value;
    if (!board->ops->access_gic || (access != GIC_WRITE && system_registers[id].read_level == NO_LEVEL))
        return cpu->sys.reg[id];
    return board->ops->access_gic(board->state, cpu, access, id, value);
}
