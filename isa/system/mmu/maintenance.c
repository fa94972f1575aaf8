/* Cache, TLB and address translation operations. Memory is always coherent, so a cache operation can only
 * fault, and the TLB follows the tables by itself, so a TLB operation seldom has anything to do. */
#include "isa/system/debug/debug.h"
#include "isa/system/exceptions/exceptions.h"
#include "isa/system/instructions.h"
#include "isa/system/mmu/stale_translations.h"
#include "isa/system/mmu/table_pages.h"
#include "isa/system/registers/registers.h"

static void check_maintained_address(Cpu *cpu, uint64_t address, AccessKind kind)
{
    if (!mmu_is_on(cpu, cpu->sys.el))
        return;
    /* Filling the TLB spares the next line a walk, but it would count as a use of the translation. */
    if (cpu->chain.running && !cpu->used_translations && tlb_find(cpu, address, 0, kind, cpu->sys.el))
        return;
    Walk walk;
    walk_tables(cpu, cpu->sys.el, address, &walk);
    bool needs_permission = kind == ACCESS_WRITE || cpu->sys.el == 0;
    Fault fault = needs_permission ? access_fault(cpu, &walk, kind, cpu->sys.el, false) : walk.fault;
    if (fault.type)
        raise_abort(cpu, address, ACCESS_READ, fault, true);
}

static uint64_t long_par(const Walk *walk, Fault fault)
{
    enum { LPAE = 1 << 11, OUTER_SHAREABLE = 2 };
    if (fault.type)
        return LPAE | long_fault_status(fault) << 1 | 1;
    unsigned shareability =
        is_device_memory(walk) || walk->attributes == 0x44 ? OUTER_SHAREABLE : walk->shareability;
    return (uint64_t)walk->attributes << 56 | (walk->physical & ~ones(12)) | LPAE | shareability << 7;
}

static uint64_t short_par(const Walk *walk, Fault fault)
{
    enum { SUPERSECTION = 2 };
    if (fault.type)
        return short_fault_status(fault) << 1 | 1;
    if (walk->size_bits == 24)
        return (walk->physical & 0xff000000) | walk->physical >> 32 << 16 | SUPERSECTION;
    return walk->physical & ~ones(12);
}

static void translate_into_par(Cpu *cpu, unsigned flags, uint64_t address)
{
    enum { NON_SECURE = 1 << 9 };
    unsigned el = flags & AT_LEVEL;
    if (cpu->sys.secure_bank && el < 2 && (flags & AT_BOTH_STAGES || scr_bit(cpu, SCR_NS)))
        cpu_halt(cpu, HALFSTEP_STUCK_NOT_SIMULATED,
                 "translating a Non-secure address from AArch32's Secure state is not simulated");
    Walk walk;
    walk_tables(cpu, el, address, &walk);
    bool pan = flags & AT_PAN && cpu->sys.pstate & PSTATE_PAN;
    Fault fault = access_fault(cpu, &walk, flags & AT_WRITE ? ACCESS_WRITE : ACCESS_READ, el, pan);
    if (fault.type == FAULT_EXTERNAL_ON_WALK)
        raise_abort(cpu, address, ACCESS_READ, fault, true);
    bool is_long =
        !in_aarch32(cpu) || cpu->sys.el == 2 || el == 2 || bit(cpu->sys.reg[SYS_TCR_EL1], TTBCR_EAE);
    uint64_t par = is_long ? long_par(&walk, fault) : short_par(&walk, fault);
    if (!fault.type && el < 3 && (cpu->sys.highest_el < 3 || scr_bit(cpu, SCR_NS)))
        par |= NON_SECURE;
    cpu->effects.unspecified = !has_mmu(cpu);
    write_system_register(cpu, in_aarch32(cpu) ? SYS_PAR : SYS_PAR_EL1, par);
}

static void invalidate_tlb(Cpu *cpu, const SystemOperation *operation, uint64_t operand)
{
    if (!translations_may_be_stale(cpu))
        return;
    if (cpu->chain.running)
        cpu_exit_to_slow_path(cpu, cpu->chain.op);
    invalidate_used_translations(cpu, operation->encoding, operand);
    forget_translations(cpu);
}

void perform_system_operation(Cpu *cpu, const SystemOperation *operation, uint64_t operand)
{
    switch (operation->action) {
    case ACTION_CLEAN: check_maintained_address(cpu, operand, ACCESS_READ); break;
    case ACTION_INVALIDATE:
        check_maintained_address(cpu, operand, ACCESS_WRITE);
        check_watchpoints_on_line(cpu, operand);
        break;
    case ACTION_TRANSLATE: translate_into_par(cpu, operation->translation, operand); break;
    case ACTION_INVALIDATE_TLB: invalidate_tlb(cpu, operation, operand); break;
    default: break;
    }
}
