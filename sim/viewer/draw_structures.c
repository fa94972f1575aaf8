#include "sim/viewer/draw_structures.h"

#include <inttypes.h>
#include <string.h>

#include "sim/frontend/instructions.h"
#include "sim/viewer/draw_lanes.h"

enum { MAX_MEMBERS = 4 };

static const Colour member_colours[MAX_MEMBERS] = {0x58b4ff, 0xffa657, 0x62d98c, 0xe08cf5};

/* The registers of the list, in the order in which memory meets them. */
typedef struct Members {
    unsigned count, size, lanes;
    unsigned numbers[MAX_MEMBERS];
    bool replicates;
} Members;

static unsigned position_in(const Members *members, const HalfstepAccess *element)
{
    unsigned i = 0;
    while (i < members->count && members->numbers[i] != element->vector_byte / members->size)
        i++;
    return i;
}

static Members find_members(const StopState *stop)
{
    VectorOperands operands = vector_operands(&stop->insn);
    bool a64 = stop->isa == HALFSTEP_A64;
    Members members = {.size = a64 ? 16 : 8,
                       .replicates = instruction_is(&stop->insn, HALFSTEP_CLASS_REPLICATE)};
    bool is_whole = operands.count && !operand_is_element(operands.at);
    members.lanes = (is_whole ? operands.at[0].size : members.size) / stop->elements[0].size;
    for (unsigned i = 0; i < stop->element_count; i++)
        if (position_in(&members, &stop->elements[i]) == members.count && members.count < MAX_MEMBERS)
            members.numbers[members.count++] = stop->elements[i].vector_byte / members.size;
    return members;
}

/* Keeps a few elements from being stretched across the window. */
static Box narrowed(const Canvas *canvas, Box strip, unsigned cells, unsigned size)
{
    int spare = strip.width - (int)(cells * (2 * size + 8)) * canvas->column;
    return inset(strip, spare > 0 ? spare / 2 : 0, 0);
}

static Box member_box(const Canvas *canvas, Box strip, const Members *members, unsigned position)
{
    return inset(slice(strip, (int)position, (int)members->count), canvas->column / 2, 0);
}

typedef struct Diagram {
    Box offsets, memory, registers, names;
    Members members;
    ValueType type;
    bool as_hex;
} Diagram;

static void draw_element(const Canvas *canvas, const Scene *scene, const Diagram *diagram,
                         const StopState *stop, unsigned index)
{
    const HalfstepAccess *element = &stop->elements[index];
    const Members *members = &diagram->members;
    unsigned position = position_in(members, element) % MAX_MEMBERS,
             lane = element->vector_byte % members->size / element->size;
    Box from = slice(diagram->memory, (int)index, (int)stop->element_count);
    draw_lane(canvas, inset(from, 1, 0), diagram->type, element->value, diagram->as_hex);
    draw_box(canvas, (Box){from.x + 1, from.y + from.height, from.width - 2, 3}, member_colours[position]);
    for (unsigned i = lane; i < (members->replicates ? members->lanes : lane + 1); i++) {
        Box to =
            slice(member_box(canvas, diagram->registers, members, position), (int)i, (int)members->lanes);
        bool is_selected = members->numbers[position] * members->size + i * element->size == scene->selected;
        Colour colour = mix_colours(COLOUR_PANEL, member_colours[position], 0.75);
        draw_curve(canvas, from.x + from.width / 2, from.y + from.height + 3, to.x + to.width / 2, to.y - 3,
                   is_selected ? COLOUR_SELECTED : colour, is_selected);
        draw_lane(canvas, inset(to, 1, 0), diagram->type, element->value, diagram->as_hex);
        if (is_selected) {
            draw_outline(canvas, from, COLOUR_SELECTED, 1);
            draw_outline(canvas, to, COLOUR_SELECTED, 1);
        }
    }
}

static void draw_member(const Canvas *canvas, const Diagram *diagram, unsigned position)
{
    const Members *members = &diagram->members;
    Box box = member_box(canvas, diagram->registers, members, position);
    for (unsigned lane = 0; lane < members->lanes; lane++)
        draw_box(canvas, inset(slice(box, (int)lane, (int)members->lanes), 1, 0), COLOUR_WELL);
    draw_box(canvas, (Box){box.x + 1, box.y - 3, box.width - 2, 3}, member_colours[position]);
    draw_text(canvas, member_box(canvas, diagram->names, members, position),
              (Pen){member_colours[position], FONT_NORMAL, ALIGN_CENTRE}, "%c%u",
              members->size == 16 ? 'v' : 'd', members->numbers[position]);
}

void draw_structures(const Canvas *canvas, const Scene *scene, const StopState *stop, Box box)
{
    const HalfstepAccess *first = stop->elements;
    Box heading;
    box = draw_panel(canvas, box, first->is_write ? "LANES TO MEMORY" : "MEMORY TO LANES", &heading);
    draw_words(canvas, &heading, (Pen){.colour = COLOUR_TEXT}, "%s  ", stop->insn.text);
    draw_words(canvas, &heading, (Pen){.colour = COLOUR_DIM}, "%s %u bytes at 0x%" PRIx64,
               stop == &scene->now ? "will move" : "has just moved", stop->element_count * first->size,
               first->address);

    Diagram diagram = {.members = find_members(stop), .type = scene->type};
    if (diagram.type.size != first->size)
        diagram.type = (ValueType){VALUE_UNSIGNED, first->size};
    unsigned count = stop->element_count, lanes = diagram.members.count * diagram.members.lanes;
    diagram.offsets = narrowed(canvas, take_top(&box, canvas->row), count, first->size);
    diagram.memory = narrowed(canvas, take_top(&box, canvas->row + 2), count, first->size);
    diagram.names = narrowed(canvas, take_bottom(&box, canvas->row + 2), lanes, first->size);
    diagram.registers = narrowed(canvas, take_bottom(&box, canvas->row + 2), lanes, first->size);
    /* A byte has up to four characters in decimal, but only two in hexadecimal. */
    bool is_cramped = first->size == 1 && diagram.registers.width < 4 * canvas->column * (int)lanes;
    diagram.as_hex = scene->shows_hex || is_cramped;
    if (is_cramped)
        draw_words(canvas, &heading, (Pen){.colour = COLOUR_DIM}, ", in hex");
    for (unsigned i = 0; i < diagram.members.count; i++)
        draw_member(canvas, &diagram, i);
    for (unsigned i = 0; i < count; i++) {
        Box label = slice(diagram.offsets, (int)i, (int)count);
        label.width = 4 * canvas->column;
        if (i % diagram.members.count == 0)
            draw_text(canvas, label, (Pen){COLOUR_FAINT, FONT_SMALL, ALIGN_LEFT}, "+%u", i * first->size);
        draw_element(canvas, scene, &diagram, stop, i);
    }
}
