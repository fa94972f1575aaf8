/* For each instruction on standard input, prints the lane type that the viewer chooses when the program stops
 * there, or "kept" if it keeps the type that it had. An instruction is a line with a HalfstepIsa and the four
 * bytes at the PC, as a little-endian word in hexadecimal. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/viewer/scene.h"

enum { ADDRESS = 0x10000, NO_LANE_SIZE = 16 };

int main(void)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
    if (!machine)
        return 1;
    for (char line[32], *rest; fgets(line, sizeof line, stdin);) {
        halfstep_reset(machine, (HalfstepIsa)strtoul(line, &rest, 10), ADDRESS);
        uint32_t bytes = (uint32_t)strtoul(rest, NULL, 16);
        halfstep_write_memory(machine, ADDRESS, &bytes, sizeof bytes);
        Scene scene = {.chosen_type = -1, .type = {VALUE_UNSIGNED, NO_LANE_SIZE}};
        scene_follow(&scene, machine, NULL);
        scene_settle(&scene, true);
        puts(scene.type.size == NO_LANE_SIZE ? "kept" : value_type_name(scene.type));
    }
    halfstep_destroy(machine);
    return 0;
}
