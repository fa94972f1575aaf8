/* Deciding whether a stop point is hit. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "halfstep/explain.h"
#include "halfstep/system.h"
#include "sim/debugger/expression.h"
#include "sim/debugger/stop_points.h"
#include "sim/frontend/pstate.h"
#include "sim/frontend/registers.h"

const FpEventName fp_event_names[] = {
    {"invalid", 0x01},           {"divzero", 0x02},  {"overflow", 0x04},    {"underflow", 0x08},
    {"inexact", 0x10},           {"denormal", 0x80}, {"nan", FP_EVENT_NAN}, {"infinity", FP_EVENT_INFINITY},
    {"fusion", FP_EVENT_FUSION}, {NULL, 0},
};

void print_fp_events(FILE *stream, unsigned events)
{
    for (const FpEventName *known = fp_event_names; known->name; known++) {
        if (events & known->event) {
            events &= ~known->event;
            fprintf(stream, "%s%s", known->name, events ? ", " : "");
        }
    }
}

void stop_point_free(StopPoint *point)
{
    free(point->text);
    free(point->condition);
    free(point->commands);
    free(point->contents);
    free(point->mismatches);
    free(point->hit.detail);
}

/* ---- Watchpoints */

bool stop_point_watch(Scope *scope, StopPoint *point, const Operand *target)
{
    bool is_register = target->is_register && target->place == HALFSTEP_IN_REGISTER;
    point->kind = target->place == HALFSTEP_IN_MEMORY ? STOP_ON_MEMORY
                  : is_register                       ? STOP_ON_REGISTER
                                                      : STOP_ON_EXPRESSION;
    point->target = *target;
    point->size = type_size(scope, target->type);
    size_t limit = point->kind == STOP_ON_MEMORY ? MAX_WATCHED_BYTES : MAX_VIEW_BYTES;
    if (point->size == 0 || point->size > limit)
        return scope_fail(scope, "only a value of 1 to %zu bytes can be watched", limit);
    if (point->kind == STOP_ON_EXPRESSION && point->access != HALFSTEP_WATCH_WRITE)
        return scope_fail(scope, "only a register or memory can be watched for reads");
    point->contents = calloc(2, point->size);
    return point->contents || scope_fail(scope, "out of memory");
}

static bool find_owner(Scope *scope, const Owner *owner, HalfstepFrame *found)
{
    enum { MAX_DEPTH = 256 };
    HalfstepFrame frames[MAX_DEPTH];
    HalfstepSymbol function;
    /* It is usually the innermost, and this may be asked at every step. */
    for (size_t max = 1; max <= MAX_DEPTH; max *= MAX_DEPTH) {
        size_t count = halfstep_backtrace(scope->machine, scope->symbols, frames, max);
        for (size_t i = 0; i < count; i++) {
            *found = frames[i];
            if (found->cfa == owner->cfa &&
                halfstep_symbol_at(scope->symbols, found->pc - found->is_caller, &function) &&
                function.address == owner->function)
                return true;
        }
    }
    return scope_fail(scope, "its frame cannot be found");
}

bool trigger_evaluate(Scope *scope, const StopPoint *point, const char *text, Operand *value)
{
    HalfstepFrame frame;
    const HalfstepFrame *selected = scope->frame;
    if (point->owner.cfa && !find_owner(scope, &point->owner, &frame))
        return false;
    scope->frame = point->owner.cfa ? &frame : NULL;
    bool succeeded = expression_evaluate(scope, text, value);
    scope->frame = selected;
    return succeeded;
}

static bool sample(Scope *scope, const StopPoint *point, uint8_t *bytes)
{
    Operand target = point->target;
    if (point->kind == STOP_ON_EXPRESSION && (!trigger_evaluate(scope, point, point->text, &target) ||
                                              type_size(scope, target.type) != point->size))
        return false;
    return operand_read(scope, &target, bytes, point->size);
}

void trigger_prepare(Scope *scope, StopPoint *point)
{
    if (point->contents)
        point->is_known = sample(scope, point, point->contents);
}

static bool is_among(HalfstepRegister reg, uint32_t general, const uint64_t vectors[2])
{
    unsigned words = (2u << (reg.offset + reg.size - 1) / 4) - (1u << reg.offset / 4);
    return reg.id <= HALFSTEP_SP ? general >> reg.id & 1
                                 : is_vector_id(reg.id) && vector_words(vectors, reg.id) & words;
}

static bool writes_register(const HalfstepStep *step, const Operand *target)
{
    int id = target->reg.id;
    for (unsigned i = 0; i < step->system_write_count; i++)
        if (step->system_writes[i] == id)
            return true;
    switch (id) {
    case HALFSTEP_PC: return step->branched || step->exception;
    case HALFSTEP_PSTATE: return step->wrote_pstate;
    case HALFSTEP_FPCR: return step->wrote_fpcr;
    case HALFSTEP_FPSR:
    case HALFSTEP_FPSCR:
        if (target->bit_size && step->fp_raised)
            return target->bit_offset < 8 && step->fp_raised >> target->bit_offset & 1;
        return step->wrote_fpsr || (id == HALFSTEP_FPSCR && step->wrote_fpcr);
    default: return is_among(target->reg, step->general_written, step->vector_written);
    }
}

static const HalfstepAccess *find_access(const HalfstepStep *step, const StopPoint *point, HalfstepWatch kind)
{
    for (const HalfstepAccess *access = step->accesses; access < step->accesses + step->access_count;
         access++)
        if (kind & (access->is_write ? HALFSTEP_WATCH_WRITE : HALFSTEP_WATCH_READ) &&
            (access->address - point->target.address < point->size ||
             point->target.address - access->address < access->size))
            return access;
    return NULL;
}

static Operand held_value(const Operand *shape, const uint8_t *bytes, size_t size)
{
    Operand value = *shape;
    value.place = HALFSTEP_COMPUTED;
    value.bit_size = 0;
    memcpy(value.bytes, bytes, size);
    return value;
}

/* Of something large, only the first element that changed, or else the one that was touched. */
static void keep_values(Scope *scope, const StopPoint *point, const HalfstepAccess *access, Hit *hit)
{
    const uint8_t *before = point->contents, *after = before + point->size;
    Operand shape = point->target;
    size_t offset = 0, size = point->size;
    hit->is_part = size > MAX_VIEW_BYTES;
    if (hit->is_part) {
        if (!hit->has_changed && access && access->address > shape.address)
            offset = access->address - shape.address;
        while (hit->has_changed && before[offset] == after[offset])
            offset++;
        while (type_is_array(shape.type))
            shape.type = type_inside(shape.type);
        if (type_size(scope, shape.type) > MAX_VIEW_BYTES)
            shape.type = type_of_value((ValueType){VALUE_UNSIGNED, size % 4 ? 1 : 4});
        size = type_size(scope, shape.type);
        offset -= offset % size;
        shape.address += offset;
    }
    hit->before = held_value(&shape, before + offset, size);
    hit->after = held_value(&shape, after + offset, size);
}

static bool watch_is_hit(Scope *scope, StopPoint *point, const HalfstepStep *step, Hit *hit)
{
    uint8_t *now = point->contents + point->size;
    bool is_known = sample(scope, point, now), wants_writes = point->access & HALFSTEP_WATCH_WRITE;
    /* A device cannot be read without disturbing it, so every write to one counts. */
    bool any_write = wants_writes && (point->on_any_write || !is_known), is_touched = false;
    HalfstepWatch kinds = (point->access & HALFSTEP_WATCH_READ) | (any_write ? HALFSTEP_WATCH_WRITE : 0);
    const HalfstepAccess *access = point->kind == STOP_ON_MEMORY ? find_access(step, point, kinds) : NULL;
    if (point->kind == STOP_ON_MEMORY && step->semihosting)
        is_touched = any_write &&
                     halfstep_watchpoint_hit(scope->machine, &kinds) - point->target.address < point->size;
    else if (point->kind == STOP_ON_REGISTER)
        is_touched = (any_write && writes_register(step, &point->target)) ||
                     (kinds & HALFSTEP_WATCH_READ &&
                      is_among(point->target.reg, step->general_read, step->vector_read));
    bool has_changed = is_known && point->is_known && memcmp(point->contents, now, point->size) != 0;
    bool only_advanced =
        point->on_any_write && point->kind == STOP_ON_REGISTER && point->target.reg.id == HALFSTEP_PC;
    bool is_hit = access || is_touched || (has_changed && wants_writes && !only_advanced);
    if (is_hit) {
        *hit = (Hit){.cause = instruction_of_step(step), .has_changed = has_changed};
        keep_values(scope, point, access, hit);
        if (access && !is_known)
            hit->after = operand_from_bits(type_of_value((ValueType){VALUE_UNSIGNED, 8}), access->value);
    }
    if (is_known)
        memcpy(point->contents, now, point->size);
    point->is_known |= is_known;
    return is_hit;
}

/* ---- Catchpoints */

static unsigned events_of(const HalfstepFpOperation *operation)
{
    bool fusion_matters = operation->is_multiply_add && operation->other_form != operation->result;
    return operation->raised | (operation->made_nan ? FP_EVENT_NAN : 0) |
           (operation->made_infinity ? FP_EVENT_INFINITY : 0) | (fusion_matters ? FP_EVENT_FUSION : 0);
}

static void print_result(FILE *stream, unsigned size, uint64_t bits)
{
    char text[VALUE_TEXT_SIZE];
    fprintf(stream, "0x%0*" PRIx64 " = %s", 2 * size, bits,
            value_describe((ValueType){VALUE_FLOAT, size}, bits, text));
}

static void print_operation(FILE *stream, const HalfstepFpOperation *operation, unsigned wanted)
{
    fprintf(stream, "  lane %u", operation->lane);
    if (operation->result_size) {
        fputs(" gives ", stream);
        print_result(stream, operation->result_size, operation->result);
    }
    if (operation->raised) {
        fputs(operation->result_size ? " and raises " : " raises ", stream);
        print_fp_events(stream, operation->raised);
    }
    if (events_of(operation) & wanted & FP_EVENT_FUSION) {
        fprintf(stream, "; %s it would give ", operation->is_fused ? "chained" : "fused");
        print_result(stream, operation->result_size, operation->other_form);
    }
    fputc('\n', stream);
}

static bool fp_is_hit(Scope *scope, const StopPoint *point, const HalfstepStep *step, Hit *hit)
{
    size_t count, length;
    const HalfstepFpOperation *operations = halfstep_last_fp_operations(scope->machine, &count);
    unsigned events = step->fp_raised;
    for (size_t i = 0; i < count; i++)
        events |= events_of(&operations[i]);
    if (!(events & point->fp_events))
        return false;
    *hit = (Hit){0};
    FILE *stream = open_memstream(&hit->detail, &length);
    for (size_t i = 0; stream && i < count; i++)
        if (events_of(&operations[i]) & point->fp_events)
            print_operation(stream, &operations[i], point->fp_events);
    if (stream)
        fclose(stream);
    return true;
}

static bool exception_is_hit(Scope *scope, const StopPoint *point, const HalfstepStep *step, Hit *hit)
{
    if (!step->exception || (point->text && fnmatch(point->text, step->exception, FNM_CASEFOLD) != 0))
        return false;
    uint64_t address;
    const char *cause = halfstep_exception_cause(scope->machine, &address);
    *hit = (Hit){.cause = instruction_of_step(step)};
    if (asprintf(&hit->detail, "  %s%s%s\n", step->exception, cause ? ": " : "", cause ? cause : "") < 0)
        hit->detail = NULL;
    return true;
}

/* The pattern may cover the whole text, the mnemonic, or the mnemonic less its data types. */
static bool instruction_matches(const char *pattern, char *text)
{
    for (const char *end = "\n ."; *end; end++) {
        *strchrnul(text, *end) = '\0';
        if (fnmatch(pattern, text, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static bool next_instruction_matches(HalfstepMachine *machine, const StopPoint *point)
{
    uint32_t state = halfstep_get(machine, HALFSTEP_PSTATE) & (PSTATE_IT | PSTATE_T | PSTATE_AARCH32);
    /* The low bit keeps an empty slot from matching. */
    Mismatch next = {halfstep_get(machine, HALFSTEP_PC), 0, state | 1}, *slot = NULL;
    if (point->mismatches && halfstep_read_memory(machine, next.address, &next.word, sizeof next.word))
        slot = &point->mismatches[next.address / 2 % REMEMBERED_MISMATCHES];
    if (slot && memcmp(slot, &next, sizeof next) == 0)
        return false;
    HalfstepInstruction insn;
    bool matches = fetch_at_pc(machine, &insn) && instruction_matches(point->text, insn.text);
    if (slot && !matches)
        *slot = next;
    return matches;
}

bool trigger_on_arrival(Scope *scope, const StopPoint *point)
{
    if (point->kind == STOP_ON_INSTRUCTION)
        return next_instruction_matches(scope->machine, point);
    return point->kind == STOP_AT_ADDRESS && halfstep_get(scope->machine, HALFSTEP_PC) == point->address &&
           halfstep_get(scope->machine, HALFSTEP_SP) >= point->lowest_sp;
}

bool trigger_on_step(Scope *scope, StopPoint *point, const HalfstepStep *step, Hit *hit)
{
    switch (point->kind) {
    case STOP_ON_FP: return fp_is_hit(scope, point, step, hit);
    case STOP_ON_EXCEPTION: return exception_is_hit(scope, point, step, hit);
    default: return point->contents && watch_is_hit(scope, point, step, hit);
    }
}
