/* What reading and writing each system register does. */
#include "isa/system/registers/registers.h"

#include "isa/system/control.h"
#include "isa/system/exceptions/traps.h"
#include "isa/system/pstate.h"
#include "isa/system/registers/cpu_models.h"
#include "isa/system/registers/gic.h"
#include "isa/system/registers/pmu.h"
#include "isa/system/registers/timer.h"

SystemRegisterId underlying_register(SystemRegisterId id)
{
    while (system_registers[id].view_of)
        id = system_registers[id].view_of;
    return id;
}

static bool belongs_to_aarch64(SystemRegisterId id)
{
    uint32_t space = system_registers[id].encoding & ENCODING_SPACE;
    return space == ENCODING_A64 || space == ENCODING_NONE_A64;
}

static uint64_t width_mask(SystemRegisterId id)
{
    return ones(8 * system_register_bytes(id));
}

/* With SCR.NS set, Monitor mode is still Secure but reaches the Non-secure copies. */
static bool reaches_other_bank(const Cpu *cpu, const SystemRegister *row)
{
    return row->banked && cpu->sys.secure_bank && scr_bit(cpu, SCR_NS);
}

/* AArch32's physical timer is banked too: its Secure copy is AArch64's CNTPS. */
static SystemRegisterId viewed_register(const Cpu *cpu, const SystemRegister *row)
{
    SystemRegisterId id = row->view_of;
    if (!cpu->sys.secure_bank || scr_bit(cpu, SCR_NS))
        return id;
    switch (id) {
    case SYS_CNTP_TVAL_EL0: return SYS_CNTPS_TVAL_EL1;
    case SYS_CNTP_CTL_EL0: return SYS_CNTPS_CTL_EL1;
    case SYS_CNTP_CVAL_EL0: return SYS_CNTPS_CVAL_EL1;
    default: return id;
    }
}

static uint64_t read_state(Cpu *cpu, SystemRegisterId id)
{
    const SystemState *sys = &cpu->sys;
    bool is_virtualised = sys->el == 1 && el2_is_enabled(cpu);
    switch (id) {
    case SYS_DAIF:
    case SYS_SPSEL:
    case SYS_PAN:
    case SYS_UAO:
    case SYS_SSBS: return sys->pstate & system_registers[id].writable;
    case SYS_CURRENTEL: return sys->el << 2;
    case SYS_ISR_EL1: return (sys->irq_line ? PSTATE_I : 0) | (sys->fiq_line ? PSTATE_F : 0);
    case SYS_MIDR_EL1: return sys->reg[is_virtualised ? SYS_VPIDR_EL2 : id];
    case SYS_MPIDR_EL1: return sys->reg[is_virtualised ? SYS_VMPIDR_EL2 : id];
    case SYS_CCSIDR_EL1: return selected_cache_geometry(cpu);
    case SYS_DCZID_EL0: return sys->reg[id] | (access_trap(cpu, CHECK_ZERO, true).why ? 0x10 : 0);
    case SYS_CNTPCT_EL0: return timer_count(cpu, TIMER_PHYSICAL);
    case SYS_CNTVCT_EL0: return timer_count(cpu, TIMER_VIRTUAL);
    default: break;
    }
    if (is_timer_register(id))
        return timer_read(cpu, id);
    if (is_gic_register(id))
        return access_gic_register(cpu, GIC_PEEK, id, 0);
    if (system_registers[id].check == CHECK_PMU)
        return pmu_read(cpu, id);
    int slot = live_slot(cpu, id);
    return slot < 0 ? sys->reg[id] : cpu->regs.x[slot];
}

uint64_t read_system_register(Cpu *cpu, SystemRegisterId id)
{
    const SystemRegister *row = &system_registers[id];
    uint64_t value;
    if (!row->view_of)
        value = read_state(cpu, id);
    else if (reaches_other_bank(cpu, row))
        value = cpu->sys.other_bank[row->view_of];
    else
        value = read_system_register(cpu, viewed_register(cpu, row));
    return value >> (row->upper ? 32 : 0) & width_mask(id);
}

static void write_state(Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    SystemState *sys = &cpu->sys;
    uint64_t old = sys->reg[id];
    int slot = live_slot(cpu, id);
    if (is_timer_register(id))
        timer_write(cpu, id, value);
    else if (is_gic_register(id))
        access_gic_register(cpu, GIC_WRITE, id, value);
    else if (system_registers[id].check == CHECK_PMU)
        pmu_write(cpu, id, value);
    else if (slot >= 0)
        cpu->regs.x[slot] = value;
    else
        sys->reg[id] = value;

    switch (id) {
    case SYS_DAIF:
    case SYS_SPSEL:
    case SYS_PAN:
    case SYS_UAO:
    case SYS_SSBS: set_pstate_controls(cpu, (sys->pstate & ~system_registers[id].writable) | value); break;
    case SYS_CNTVOFF_EL2: cpu->next_event = 0; break;
    case SYS_CONTEXTIDR_EL1: /* it holds the ASID of short descriptors, under which each use must be noted */
        if (cpu->used_translations && in_aarch32(cpu))
            forget_translations(cpu);
        break;
    case SYS_OSLAR_EL1: sys->reg[SYS_OSLSR_EL1] = 8 | (value & 1) << 1; break;
    case SYS_SCTLR_EL1:
    case SYS_SCTLR_EL2:
    case SYS_SCTLR_EL3:
        sys->sctlr_was_written = true;
        cpu_refresh(cpu);
        break;
    default: break;
    }
    if (system_registers[id].write_effect == WRITE_CHANGES_CONTROLS)
        cpu_refresh(cpu);
    else if (system_registers[id].write_effect == WRITE_CHANGES_TRANSLATION && value != old)
        forget_translations(cpu);
}

static void store(Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    const SystemRegister *row = &system_registers[id];
    value &= row->writable ? row->writable : width_mask(id);
    if (!row->view_of) {
        write_state(cpu, id, value);
        return;
    }
    SystemRegisterId whole = viewed_register(cpu, row);
    bool is_other = reaches_other_bank(cpu, row);
    unsigned shift = row->upper ? 32 : 0;
    uint64_t old = is_other ? cpu->sys.other_bank[whole] : read_system_register(cpu, whole);
    uint64_t merged = (old & ~(width_mask(id) << shift)) | value << shift;
    if (is_other)
        cpu->sys.other_bank[whole] = merged;
    else
        store(cpu, whole, merged);
}

static bool turns_on_stage_2(const Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    return !cpu->board->traits.ignores_what_is_not_simulated && (id == SYS_HCR_EL2 || id == SYS_HCR) &&
           (bit(value, HCR_VM) || bit(value, HCR_DC));
}

void write_system_register(Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    const SystemRegister *row = &system_registers[id];
    if (turns_on_stage_2(cpu, id, value))
        cpu_halt(cpu, HALFSTEP_STUCK_NOT_SIMULATED,
                 "HCR.%s turns on stage 2 translation, which halfstep does not simulate",
                 bit(value, HCR_VM) ? "VM" : "DC");
    if (turns_on_virtual_gic(cpu, id, value))
        cpu_halt(cpu, HALFSTEP_STUCK_NOT_SIMULATED,
                 "ICH_HCR turns on the GIC's virtual interface, which halfstep does not simulate");
    store(cpu, id, value);
    /* A write-only register of the GIC holds nothing, so another processor's trace need not show it. */
    if (is_gic_register(underlying_register(id)) && row->read_level == NO_LEVEL &&
        !cpu->board->traits.has_gic_registers)
        return;
    StepEffects *effects = &cpu->effects;
    int slot = live_slot(cpu, id);
    if (slot >= 0)
        effects->general_written |= UINT64_C(1) << slot;
    else if (!row->in_pstate && effects->system_write_count < MAX_SYSTEM_WRITES)
        effects->system_writes[effects->system_write_count++] = row->name ? id : row->view_of;
}

int system_register_count(void)
{
    return SYS_COUNT;
}

const char *system_register_name(const Cpu *cpu, int index)
{
    if (index <= SYS_NONE || index >= SYS_COUNT || belongs_to_aarch64(index) == in_aarch32(cpu))
        return NULL;
    const SystemRegister *row = &system_registers[index];
    unsigned level = row->read_level < row->write_level ? row->read_level : row->write_level;
    if (is_stack_pointer(index))
        level = index - SYS_SP_EL0;
    else if (index == SYS_SP_HYP || index == SYS_SPSR_HYP)
        level = 2;
    if (is_gic_register(underlying_register(index)) && !may_have_gic_registers(cpu))
        return NULL;
    bool lacks_feature = system_registers[underlying_register(index)].features & ~cpu->features;
    return level > cpu->sys.highest_el || lacks_feature ? NULL : row->name;
}

unsigned system_register_bytes(int index)
{
    bool is_wide = (system_registers[index].encoding & ENCODING_SPACE) == ENCODING_COPROCESSOR_WIDE;
    return belongs_to_aarch64(index) || is_wide ? 8 : 4;
}

uint64_t system_register_peek(Cpu *cpu, int index)
{
    return read_system_register(cpu, index);
}

bool system_register_poke(Cpu *cpu, int index, uint64_t value)
{
    if (!system_register_name(cpu, index) || system_registers[index].write_level == NO_LEVEL ||
        turns_on_stage_2(cpu, index, value))
        return false;
    if (index == SYS_SPSEL && cpu->sys.el == 0) /* EL0 has only the one stack pointer */
        return false;
    store(cpu, index, value);
    return true;
}
